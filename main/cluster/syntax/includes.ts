import { posix } from 'node:path';
import { type Checking, excerpt } from '../diagnostic';
import { atLeast } from '../release';
import { type FileScope, REFUSAL } from '../schema/keys';
import { checkEncoding } from './encoding';
import { type Statement, lex } from './lexer';

export const MAX_INCLUDE_DEPTH = 16;
export const MAX_INCLUDES = 4096;
const MAX_STATEMENTS = 500_000;

export interface Included {
  statements: Statement[];
  /** False when something could not be read, so that what seems to be missing may well be there. */
  complete: boolean;
  /** For each Include that was not found, the names it may have. */
  missing: string[][];
}

/** An absolute path also matches by its tail, since a folder is usually a copy of /etc/slurm. */
function namesOf(path: string, includer: string, release: string): string[] {
  // A relative path started at the including file until 23.02, and at the configuration folder since.
  if (!posix.isAbsolute(path)) return [posix.join(atLeast(release, '23.02') ? '.' : posix.dirname(includer), path)];
  const parts = posix.normalize(path).split('/').slice(-MAX_INCLUDE_DEPTH);
  const tails = parts.slice(1).map((_, index) => parts.slice(index + 1).join('/'));
  return [...tails.filter((tail) => tail !== includer), path];
}

/** The statements of a file, with those of the files it includes in their place. */
export function readIncluded(checking: Checking, root: string, scope: FileScope): Included {
  const { files, release, report } = checking;
  const result: Included = { statements: [], complete: true, missing: [] };
  const refusal = REFUSAL[scope];
  let clusterName: string | undefined;
  let includes = 0;

  function follow(statement: Statement, written: string, chain: string[]): boolean {
    const refuse = (code: string, message: string): false => (report.error(code, statement, message), false);
    if (written.includes('*')) {
      return refuse('include-pattern', `Include takes no wildcards, so ${refusal}. Name each file.`);
    }
    if (written.includes('%c') && clusterName === undefined) {
      return refuse('include-pattern', `%c needs ClusterName earlier in the file, so ${refusal}.`);
    }
    const path = written.replaceAll('%c', () => clusterName!);
    const names = namesOf(path, statement.file, release);
    const file =
      Object.hasOwn(files, path) && posix.isAbsolute(path) ? path : names.find((n) => Object.hasOwn(files, n));
    if (file === undefined) {
      result.missing.push(names);
      if (!posix.isAbsolute(path))
        return refuse('include-missing', `There is no ${excerpt(names[0]!)}, so ${refusal}.`);
      const message = `${excerpt(path)} is not here, so it was not checked. Copy it into this folder.`;
      report.warning('include-missing', statement, message);
      return false;
    }
    if (chain.includes(file)) {
      return refuse('include-loop', `The files include each other (${[...chain, file].join(' > ')}), so ${refusal}.`);
    }
    if (chain.length > MAX_INCLUDE_DEPTH || ++includes > MAX_INCLUDES) {
      return refuse('too-large', `Slipway follows at most ${MAX_INCLUDES} Includes, ${MAX_INCLUDE_DEPTH} deep.`);
    }
    return read(file, chain);
  }

  function read(file: string, above: string[]): boolean {
    if (!checkEncoding(checking, file, refusal)) return false;
    checking.budget.read(file, files[file].length);
    let complete = true;
    for (const statement of lex(files[file]!, file)) {
      if (result.statements.push(statement) > MAX_STATEMENTS) {
        report.error('too-large', statement, 'Slipway reads at most 500,000 lines. Group nodes with hostlists.');
        return false;
      }
      const { head } = statement;
      if (head?.key.length === 11 && /^clustername$/i.test(head.key)) clusterName = head.value.toLowerCase();
      if (statement.include !== undefined && !follow(statement, statement.include, [...above, file])) complete = false;
    }
    return complete;
  }

  result.complete = read(root, []);
  return result;
}

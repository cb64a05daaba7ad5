import { Budget } from './budget';
import { Report } from './diagnostic';
import { MAIN_FILES } from './layout';
import type { ConfigFiles } from './model';
import { NEWEST_RELEASE, OLDEST_RELEASE } from './release';
import { MAX_INCLUDES, MAX_INCLUDE_DEPTH, readIncluded } from './syntax/includes';

/** Gives a file's text, or undefined when there is no such file. */
export type ReadFile = (path: string) => Promise<string | undefined>;

export interface CollectOptions {
  /** Files to read beside the four main ones. */
  also?: string[];
  /** The folder is a copy of the real one, so an absolute Include is looked for inside it first. */
  isCopy?: boolean;
}

/** The configuration files of a folder, wherever it is, with everything that they include. */
export async function collectFiles(read: ReadFile, { also = [], isCopy }: CollectOptions = {}): Promise<ConfigFiles> {
  const files: ConfigFiles = {};
  const tried = new Set<string>();
  async function take(names: string[]): Promise<void> {
    for (const name of names) {
      if (Object.hasOwn(files, name)) return;
      if (tried.has(name)) continue;
      tried.add(name);
      const text = await read(name);
      if (text === undefined) continue;
      files[name] = text;
      return;
    }
  }

  const roots = [...MAIN_FILES, ...also];
  for (const root of roots) await take([root]);
  const including = roots.filter((root) => /^\uFEFF?include[ \t]/im.test(files[root] ?? ''));
  for (let depth = 0; depth <= MAX_INCLUDE_DEPTH; depth++) {
    const known = tried.size;
    // Old and new releases resolve relative paths differently, and the files may be checked for either.
    const missing = [OLDEST_RELEASE, NEWEST_RELEASE].flatMap((release) =>
      including.flatMap(
        (root) => readIncluded({ files, release, report: new Report(), budget: new Budget() }, root, 'slurm').missing,
      ),
    );
    for (const names of missing.slice(0, MAX_INCLUDES)) await take(isCopy ? names : names.slice(-1));
    if (tried.size === known) break;
  }
  return files;
}

import { readdir, stat } from 'node:fs/promises';
import { isAbsolute, join, normalize, parse, resolve } from 'node:path';
import { groupBy } from '../support/collections';
import { UserError, hasCode } from '../support/errors';
import { ChangedOnDiskError, readBytes, revisionOf, writeAtomic } from '../support/files';
import { formatBytes } from '../support/units';
import { collectFiles } from './collect';
import { MAIN_FILES, NODES_FOLDER, PER_NODE_FILES, PROLOG_FILE, SITE_FILE } from './layout';
import type { ConfigFiles } from './model';

const MAX_FOLDER_BYTES = 64 * 1024 ** 2;

export interface Folder {
  dir: string;
  files: ConfigFiles;
  /** What each file held when it was read. A file without one is new. */
  revisions: Record<string, string>;
}

function ifAbsent<T>(fallback: T): (error: unknown) => T {
  return (error) => {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'ENAMETOOLONG', 'ERR_INVALID_ARG_VALUE')) return fallback;
    throw error;
  };
}

/** An included file may lie elsewhere. It is read, but never written or copied. */
export function isInside(name: string): boolean {
  return !isAbsolute(name) && normalize(name).split(/[\\/]/)[0] !== '..';
}

export async function openFolder(path: string): Promise<Folder> {
  const dir = resolve(path);
  if (!(await stat(dir).catch(ifAbsent(undefined)))?.isDirectory()) {
    throw new UserError(`${dir} is not a folder. Give the folder that holds slurm.conf.`);
  }
  const revisions: Folder['revisions'] = {};
  let size = 0;
  async function read(name: string): Promise<string | undefined> {
    const file = resolve(dir, name);
    // On Windows, an Include of //server/share would log in to that server.
    if (parse(file).root !== parse(dir).root) return undefined;
    if (!(await stat(file).catch(ifAbsent(undefined)))?.isFile()) return undefined;
    const bytes = await readBytes(file, MAX_FOLDER_BYTES);
    size += bytes.length;
    if (size > MAX_FOLDER_BYTES) throw new UserError(`The files of ${dir} are over ${formatBytes(MAX_FOLDER_BYTES)}.`);
    revisions[name] = revisionOf(bytes);
    // This keeps a byte-order mark, which Slurm trips over and the checks must see.
    return bytes.toString();
  }
  const owners = await readdir(join(dir, NODES_FOLDER)).catch(ifAbsent([]));
  const own = owners.flatMap((owner) => PER_NODE_FILES.map((name) => `${NODES_FOLDER}/${owner}/${name}`));
  const files = await collectFiles(read, { also: [...own, PROLOG_FILE, SITE_FILE], isCopy: true });
  if (!MAIN_FILES.some((name) => name in files)) {
    throw new UserError(`${dir} has none of ${MAIN_FILES.join(', ')}. Give the folder that holds them.`);
  }
  return { dir, files, revisions };
}

/** Lines that were not edited keep their bytes, even those that are not UTF-8. */
export function encodeLike(original: Buffer, text: string): Buffer {
  if (!text.includes('\uFFFD')) return Buffer.from(text);
  const lines = original
    .toString('latin1')
    .split(/(?<=\n)/)
    .map((line) => Buffer.from(line, 'latin1'));
  const written = groupBy(lines, String);
  return Buffer.concat(text.split(/(?<=\n)/).map((line) => written.get(line)?.shift() ?? Buffer.from(line)));
}

/** Writes the files, or none of them if any differs on disk from its revision. Returns their new revisions. */
export async function saveFiles({ dir, files, revisions }: Folder, overwrite = false): Promise<Folder['revisions']> {
  const contents = new Map<string, Buffer>();
  for (const [name, text] of Object.entries(files)) {
    if (!isInside(name)) throw new UserError(`${name} is outside ${dir}, so it was not written. Edit it where it is.`);
    const original = await readBytes(join(dir, name)).catch(ifAbsent(undefined));
    if (original && !overwrite && revisionOf(original) !== revisions[name]) {
      const cause = name in revisions ? 'changed on disk after it was opened' : 'already exists';
      throw new ChangedOnDiskError(`${join(dir, name)} ${cause}, so nothing was written.`);
    }
    contents.set(name, original ? encodeLike(original, text) : Buffer.from(text));
  }
  for (const [name, bytes] of contents)
    await writeAtomic(join(dir, name), bytes, name === PROLOG_FILE ? 0o755 : undefined);
  return Object.fromEntries([...contents].map(([name, bytes]) => [name, revisionOf(bytes)]));
}

import { stat } from 'node:fs/promises';
import { basename, isAbsolute, join, posix, resolve, sep } from 'node:path';
import { glob } from 'tinyglobby';
import { PARTIAL_SUFFIX } from '../remote/transfer';
import { groupBy } from '../support/collections';
import { UserError } from '../support/errors';
import { formatCount } from '../support/units';
import { type WorkloadSettings, mapFiles } from '../workloads/settings';
import { GROWING_FILES, POINT_EVENTS } from './snapshot';

const MAX_STAGED_FILES = 20_000;

export interface StagedFile {
  from: string;
  /** Relative to the run folder on the host. */
  to: string;
  size: number;
}

export interface Staging {
  files: StagedFile[];
  /** Those in staged folders, since a program may count on an empty one. */
  folders: string[];
  /** Where the job runs, relative to the run folder. */
  cwd: string;
}

async function expand(from: string, to: string): Promise<StagedFile[]> {
  const info = await stat(from);
  if (!info.isDirectory()) return [{ from, to, size: info.size }];
  const names = await glob('**', { cwd: from, dot: true });
  if (names.length > MAX_STAGED_FILES) {
    const count = formatCount(names.length, 'file');
    throw new UserError(`${from} holds ${count}; at most ${MAX_STAGED_FILES} are staged. Pack them in an archive.`);
  }
  return (await Promise.all(names.map((name) => expand(join(from, name), `${to}/${name}`)))).flat();
}

async function foldersIn(from: string, to: string): Promise<string[]> {
  if (!(await stat(from)).isDirectory()) return [];
  return [to, ...(await glob('**', { cwd: from, dot: true, onlyDirectories: true })).map((name) => `${to}/${name}`)];
}

/** Of several files for one place, the last. */
export function lastForEachPlace(files: StagedFile[]): StagedFile[] {
  return [...new Map(files.map((file) => [file.to, file])).values()];
}

/** What a resumed run goes on from. A site may have purged its folder there in the meantime. */
export async function earlierFiles(dir: string): Promise<StagedFile[]> {
  const names = await glob([...GROWING_FILES, POINT_EVENTS, '{checkpoints,work}/**'], {
    cwd: dir,
    dot: true,
    ignore: `**/*${PARTIAL_SUFFIX}`,
  });
  return (await Promise.all(names.map((name) => expand(join(dir, name), name)))).flat();
}

/** A workload's settings with each input at its place under `dir` on the host. */
export function withStagedInputs(workload: WorkloadSettings, dir: string): WorkloadSettings {
  return mapFiles(workload, (path, role, key) => (role === 'input' ? posix.join(dir, inputPath(path, key)) : path));
}

/** A worker's message about a staged input, naming the file as the user does. */
export function withoutStagingFolders(message: string, dir: string): string {
  const [first, ...rest] = message.split(`${dir}/inputs/`);
  return first + rest.map((part) => part.replace(/^[^/]*\//, '')).join('');
}

function inputPath(path: string, key: string): string {
  return `inputs/${key}/${basename(path)}`;
}

/** Lays a job's files out as they lie around its job file. The job runs deep enough for `../` to stay in `work/`. */
export async function planStaging(written: string[], baseDir: string, workload?: WorkloadSettings): Promise<Staging> {
  const paths = written.map((path) => path.replaceAll(sep, '/'));
  const depth = Math.max(0, ...paths.map((path) => path.split('/').filter((part) => part === '..').length));
  const cwd = `work${'/_'.repeat(depth)}`;
  const roots = paths.map((path) => ({
    from: resolve(baseDir, path),
    to: posix.join(cwd, isAbsolute(path) ? basename(path) : path).replace(/\/$/, ''),
  }));
  for (const [first, ...others] of groupBy(roots, ({ to }) => to).values()) {
    const other = others.find(({ from }) => from !== first.from);
    if (other) throw new UserError(`${first.from} and ${other.from} would be staged under one name. Rename one.`);
  }
  const pending = roots.map(({ from, to }) => expand(from, to));
  if (workload) {
    mapFiles(workload, (path, role, key) => {
      if (role === 'input') pending.push(expand(path, inputPath(path, key)));
      return path;
    });
  }
  const files = (await Promise.all(pending)).flat();
  const folders = await Promise.all(roots.map(({ from, to }) => foldersIn(from, to)));
  return { files, folders: folders.flat(), cwd };
}

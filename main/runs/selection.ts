import { posix } from 'node:path';
import type { RemoteFile } from '../remote/download';
import { groupBy, sum } from '../support/collections';
import { fileKey } from '../support/file-names';
import { formatBytes, formatCount } from '../support/units';
import { isConfined } from './folder';
import type { RemotePart } from './record';
import { GROWING_FILES, MAX_LISTED_FILES } from './snapshot';

/** What a program leaves in its working folder may be far more than a laptop holds; results/ has no such limit. */
const MAX_WORK_BYTES = 1024 ** 3;
/** File systems allow 255, and a file is first written under a longer name. */
const MAX_NAME_BYTES = 240;

export interface Selection {
  wanted: [path: string, file: RemoteFile][];
  /** Says what is left on the host. */
  remarks: string[];
}

/** The folders that lead to a file, and the file. */
function stepsTo(path: string): string[] {
  return path.split('/').map((_, depth, names) => names.slice(0, depth + 1).join('/'));
}

/** Tells the paths that would overwrite another here, or pass through a folder that would. */
function clashesAmong(paths: string[], platform: NodeJS.Platform): (path: string) => boolean {
  const spellings = groupBy(new Set(paths.flatMap(stepsTo)), (step) => fileKey(step, platform));
  const clashing = new Set([...spellings.values()].filter(({ length }) => length > 1).flat());
  return (path) => clashing.size > 0 && stepsTo(path).some((step) => clashing.has(step));
}

/** Which of a run's files on its host are fetched whole. Those that only grow are followed instead. */
export function selectFiles(
  files: Map<string, RemoteFile>,
  { dir, host }: Pick<RemotePart, 'dir' | 'host'>,
  platform = process.platform,
): Selection {
  let wanted = [...files].filter(([path]) => !GROWING_FILES.includes(path));
  const remarks = files.size >= MAX_LISTED_FILES ? [`It wrote too many files to fetch; the rest are in ${dir}.`] : [];
  const leave = (stays: (path: string) => boolean, remark: (which: string) => string): void => {
    const left = wanted.filter(([path]) => stays(path));
    if (left.length === 0) return;
    wanted = wanted.filter(([path]) => !stays(path));
    remarks.push(remark(left[0][0] + (left.length > 1 ? ` and ${formatCount(left.length - 1, 'other')}` : '')));
  };

  const isWork = (path: string): boolean => path.startsWith('work/');
  const workBytes = sum(wanted.map(([path, { size }]) => (isWork(path) ? size : 0)));
  if (workBytes > MAX_WORK_BYTES) {
    leave(isWork, () => `The ${formatBytes(workBytes)} that it wrote in ${dir}/work stay on ${host}.`);
  }
  leave(
    (path) => path.includes('\uFFFD') || Buffer.byteLength(posix.basename(path)) > MAX_NAME_BYTES,
    () => `Files whose names are not UTF-8, or over ${MAX_NAME_BYTES} bytes, stay in ${dir}.`,
  );
  leave(
    (path) => !isConfined(path, platform),
    (which) => `Files whose names Windows does not allow (${which}) stay in ${dir}.`,
  );
  const paths = wanted.map(([path]) => path);
  leave(clashesAmong(paths, platform), (which) => `Files whose names differ only in case (${which}) stay in ${dir}.`);
  return { wanted, remarks };
}

import { posix } from 'node:path';
import pLimit from 'p-limit';
import type { Host } from '../remote/host';
import { SMALL_FILE_BYTES, download, downloadTogether, extend, isCurrent, sizeOf, tally } from '../remote/transfer';
import { UserError } from '../support/errors';
import { formatBytes } from '../support/units';
import { EVENTS_FILE, below } from './folder';
import { LOGS, type RemotePart } from './record';
import { GROWING_FILES, MAX_LISTED_FILES, type Snapshot } from './snapshot';
import { fetching } from './view';

/** What a program leaves in its working folder may be far more than a laptop holds; results/ has no such limit. */
const MAX_WORK_BYTES = 1024 ** 3;
/** File systems allow 255, and a file is first written under a longer name. */
const MAX_NAME_BYTES = 240;
const PARALLEL_DOWNLOADS = 4;
const FILES_TOGETHER = 64;

export interface Mirrored {
  changed: boolean;
  /** False when a file changed on the host while it was being fetched. */
  complete: boolean;
  /** Says what was left on the host. */
  remarks: string[];
}

function isPortable(path: string): boolean {
  return !path.includes('\uFFFD') && Buffer.byteLength(posix.basename(path)) <= MAX_NAME_BYTES;
}

/** A running job may rename or remove a file between the listing and the read. */
function unlessVanished(error: unknown): boolean {
  if (error instanceof UserError && /No such file/.test(error.message)) return false;
  throw error;
}

/** Brings the local run folder up to a snapshot of the remote one. */
export async function mirror(host: Host, dir: string, remote: RemotePart, { files }: Snapshot): Promise<Mirrored> {
  const result: Mirrored = { changed: false, complete: true, remarks: [] };
  let wanted = [...files].filter(([path]) => !GROWING_FILES.includes(path));
  const workBytes = wanted.reduce((sum, [path, { size }]) => sum + (path.startsWith('work/') ? size : 0), 0);
  if (workBytes > MAX_WORK_BYTES) {
    wanted = wanted.filter(([path]) => !path.startsWith('work/'));
    result.remarks.push(`The ${formatBytes(workBytes)} that it wrote in ${remote.dir}/work stay on ${remote.host}.`);
  }
  if (files.size >= MAX_LISTED_FILES)
    result.remarks.push(`It wrote too many files to fetch; the rest are in ${remote.dir}.`);
  if (wanted.some(([path]) => !isPortable(path))) {
    wanted = wanted.filter(([path]) => isPortable(path));
    result.remarks.push(`Files whose names are not UTF-8, or over ${MAX_NAME_BYTES} bytes, stay in ${remote.dir}.`);
  }
  const copies = wanted.map(([path, file]) => ({ ...file, from: `${remote.dir}/${path}`, to: below(dir, path) }));
  const limit = pLimit(PARALLEL_DOWNLOADS);
  const current = await limit.map(copies, (copy) => isCurrent(copy.to, copy));
  const outdated = copies.filter((_, index) => !current[index]);
  const small = outdated.filter(({ size }) => size < SMALL_FILE_BYTES);
  const large = outdated.filter(({ size }) => size >= SMALL_FILE_BYTES);
  const counter = tally(large, (done, total) => fetching.set(dir, { done, total, label: 'Fetching results' }));
  const transfers = large.map(
    (copy) => () => download(host, copy.from, copy.to, copy, counter()).catch(unlessVanished),
  );
  for (let at = 0; at < small.length; at += FILES_TOGETHER) {
    transfers.push(() => downloadTogether(host, small.slice(at, at + FILES_TOGETHER)));
  }
  result.changed = outdated.length > 0;
  const catchUp = async (path: string): Promise<void> => {
    const size = files.get(path)?.size ?? 0;
    if (size <= (await sizeOf(below(dir, path)))) return;
    result.changed = true;
    await extend(host, `${remote.dir}/${path}`, below(dir, path), size);
  };
  await Promise.all(LOGS.map((name) => catchUp(`${name}.log`)));
  const arrived = await limit.map(transfers, (transfer) => transfer()).finally(() => fetching.delete(dir));
  // Events come last, so that a screen never hears of a result that has not arrived.
  await catchUp(EVENTS_FILE);
  return { ...result, complete: !arrived.includes(false) };
}

import pLimit from 'p-limit';
import { download, downloadTogether, extend, isCurrent } from '../remote/download';
import type { Host } from '../remote/host';
import { SMALL_FILE_BYTES, tally } from '../remote/transfer';
import { UserError } from '../support/errors';
import { sizeOf } from '../support/files';
import { EVENTS_FILE, below } from './folder';
import { LOGS, type RemotePart } from './record';
import { selectFiles } from './selection';
import { type Snapshot, isPointEvents } from './snapshot';
import { fetching } from './view';

const PARALLEL_DOWNLOADS = 4;
const FILES_TOGETHER = 64;

export interface Mirrored {
  changed: boolean;
  /** False when a file changed on the host while it was being fetched. */
  complete: boolean;
  /** Says what was left on the host. */
  remarks: string[];
}

/** A running job may rename or remove a file between the listing and the read. */
function unlessVanished(error: unknown): boolean {
  if (error instanceof UserError && /No such file/.test(error.message)) return false;
  throw error;
}

/** Brings the local run folder up to a snapshot of the remote one. */
export async function mirror(
  host: Host,
  dir: string,
  remote: RemotePart,
  { files }: Snapshot,
  isSweep: boolean,
): Promise<Mirrored> {
  const { wanted, remarks } = selectFiles(files, remote);
  // Only a workload's events are known to grow and never change.
  const events = new Set([EVENTS_FILE, ...(isSweep ? [...files.keys()].filter(isPointEvents) : [])]);
  const copies = wanted
    .filter(([path]) => !events.has(path))
    .map(([path, file]) => ({ ...file, from: `${remote.dir}/${path}`, to: below(dir, path) }));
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
  let changed = outdated.length > 0;
  const catchUp = async (path: string): Promise<void> => {
    const size = files.get(path)?.size ?? 0;
    if (size <= (await sizeOf(below(dir, path)))) return;
    changed = true;
    await extend(host, `${remote.dir}/${path}`, below(dir, path), size);
  };
  await Promise.all(LOGS.map((name) => catchUp(`${name}.log`)));
  const arrived = await limit.map(transfers, (transfer) => transfer()).finally(() => fetching.delete(dir));
  // Events come last, so that a screen never hears of a result that has not arrived.
  await limit.map(events, catchUp);
  return { changed, remarks, complete: !arrived.includes(false) };
}

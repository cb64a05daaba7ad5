import pLimit from 'p-limit';
import type { Host } from '../remote/host';
import { download, extend, isCurrent, sizeOf } from '../remote/transfer';
import { UserError } from '../support/errors';
import { formatBytes } from '../support/units';
import { below } from './folder';
import type { RemotePart } from './record';
import { GROWING_FILES, type Snapshot } from './snapshot';

/** What a program leaves in its working folder may be far more than a laptop holds; results/ has no such limit. */
const MAX_WORK_BYTES = 1024 ** 3;
const PARALLEL_DOWNLOADS = 4;

export interface Mirrored {
  changed: boolean;
  /** False when a file changed on the host while it was being fetched. */
  complete: boolean;
  /** Says what was left on the host. */
  remark?: string;
}

/** Brings the local run folder up to a snapshot of the remote one. */
export async function mirror(host: Host, dir: string, remote: RemotePart, { files }: Snapshot): Promise<Mirrored> {
  const result: Mirrored = { changed: false, complete: true };
  const staged = new Set(remote.staged);
  let wanted = [...files].filter(([path]) => !GROWING_FILES.includes(path) && !staged.has(path));
  const workBytes = wanted.reduce((sum, [path, { size }]) => sum + (path.startsWith('work/') ? size : 0), 0);
  if (workBytes > MAX_WORK_BYTES) {
    wanted = wanted.filter(([path]) => !path.startsWith('work/'));
    result.remark = `The ${formatBytes(workBytes)} that it wrote in ${remote.dir}/work stay on ${remote.host}.`;
  }
  await pLimit(PARALLEL_DOWNLOADS).map(wanted, async ([path, file]) => {
    if (await isCurrent(below(dir, path), file)) return;
    result.changed = true;
    // A running job may rename or remove a file between the listing and the read.
    const fetched = await download(host, `${remote.dir}/${path}`, below(dir, path), file).catch((error: unknown) => {
      if (error instanceof UserError && /No such file/.test(error.message)) return false;
      throw error;
    });
    if (!fetched) result.complete = false;
  });
  // Events come last, so that a screen never hears of a result that has not arrived.
  const growing = GROWING_FILES.map(async (path) => {
    const size = files.get(path)?.size ?? 0;
    if (size <= (await sizeOf(below(dir, path)))) return;
    result.changed = true;
    await extend(host, `${remote.dir}/${path}`, below(dir, path), size);
  });
  await Promise.all(growing);
  return result;
}

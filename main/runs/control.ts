import { rm } from 'node:fs/promises';
import { quote } from 'shlex';
import { type Caller, Host } from '../remote/host';
import { controlJob } from '../remote/slurm';
import { UserError } from '../support/errors';
import { whenReleased } from '../support/files';
import { OWNER_FILE } from './folder';
import { stopLocal } from './local';
import { excite, refreshRun } from './monitor';
import { type Run, isFinished } from './record';
import { cancelOnHost } from './remote-cancel';
import { DamagedRecordError, readRecord, updateRecord } from './store';
import { viewRun } from './view';

async function current(dir: string, caller: Caller): Promise<Run> {
  const run = await viewRun(dir);
  if (!run.remote || isFinished(run.state)) return run;
  await refreshRun(dir, run.remote.host, caller, 'now');
  return viewRun(dir);
}

/** Asks a run to stop. A run that is still being staged is stopped by the process that stages it. */
export async function cancelRun(dir: string, caller: Caller): Promise<void> {
  if (isFinished((await current(dir, caller)).state)) return;
  const record = await updateRecord(dir, ({ state }) => (isFinished(state) ? undefined : { cancelRequested: true }));
  if (isFinished(record.state)) return;
  try {
    if (!record.remote) return stopLocal(record);
    const host = new Host(record.remote.host, caller);
    await cancelOnHost(host, record);
    excite(host);
  } catch (error) {
    await updateRecord(dir, () => ({ cancelRequested: undefined }));
    throw error;
  }
}

export async function holdRun(dir: string, action: 'hold' | 'release', caller: Caller): Promise<Run> {
  const { id, state, remote } = await current(dir, caller);
  if (state !== 'pending' || remote?.scheduler !== 'slurm' || remote.jobId === undefined) {
    throw new UserError(`Run ${id} is not waiting in a Slurm queue, so there is nothing to ${action}.`);
  }
  const host = new Host(remote.host, caller);
  await controlJob(host, action, remote.jobId);
  excite(host);
  return current(dir, caller);
}

function removeFolder(dir: string): Promise<void> {
  return whenReleased(() => rm(dir, { recursive: true }));
}

/** Removes a run's folder, and the one on its host. Links are not followed, and delivered outputs stay. */
export async function deleteRun(dir: string, keepRemote: boolean, caller: Caller): Promise<void> {
  // A record that cannot be read names no host, so only the folder here can go.
  const damaged = await readRecord(dir).then(
    () => false,
    (error: unknown) => error instanceof DamagedRecordError,
  );
  if (damaged) return removeFolder(dir);
  const { id, state, remote } = await viewRun(dir);
  if (!isFinished(state) && !(remote && keepRemote))
    throw new UserError(`Run ${id} is still ${state}. Cancel it first.`);
  if (remote && !keepRemote && remote.dir.endsWith(`/runs/${id}`)) {
    const script = `dir=${quote(remote.dir)}
      [ "$(cat "$dir/${OWNER_FILE}" 2>/dev/null)" != ${quote(id)} ] || rm -rf --one-file-system -- "$dir"`;
    await new Host(remote.host, caller).run(`remove ${remote.dir}`, script);
  }
  await removeFolder(dir);
}

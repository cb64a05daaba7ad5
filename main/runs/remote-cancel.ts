import { quote } from 'shlex';
import type { Host } from '../remote/host';
import { controlJob } from '../remote/slurm';
import { writesCheckpoints } from '../workloads/settings';
import type { RunRecord } from './record';
import { CHECKPOINT_GRACE_SECONDS } from './supervisor';

export async function cancelOnHost(host: Host, { remote, attempt, kind, state }: RunRecord): Promise<void> {
  if (remote?.jobId === undefined) return;
  const enter = `cd ${quote(remote.dir)} || exit 0`;
  if (remote.scheduler === 'none') {
    await host.run('stop the run', `${enter}; [ ! /proc/${remote.jobId}/cwd -ef . ] || kill ${remote.jobId}`);
    return;
  }
  // scancel leaves the ranks no time for a checkpoint.
  const askToStop = `${enter}; : >status/${attempt}.stop
    until grep -q ^exited status/${attempt} || ((SECONDS >= ${CHECKPOINT_GRACE_SECONDS})); do sleep 0.2; done`;
  if (writesCheckpoints(kind) && state === 'running') await host.run('stop the run', askToStop);
  await controlJob(host, 'cancel', remote.jobId);
}

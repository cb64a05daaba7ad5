import type { CallOptions } from '../api/client';
import type { Progress, Run, RunState, RunUpdate } from '../api/runs';
import { UserError } from '../support/errors';
import { formatDuration } from '../support/units';
import { progressBar } from './progress';
import type { Session } from './session';

const VERBS: Record<RunState, string> = {
  pending: 'is pending',
  running: 'is running',
  completed: 'completed',
  failed: 'failed',
  cancelled: 'was cancelled',
  timeout: 'timed out',
  lost: 'was lost',
};

function placeOf({ remote }: Run): string {
  if (!remote) return '';
  if (remote.scheduler === 'none') return ` on ${remote.host} itself, without Slurm`;
  return remote.jobId ? ` on ${remote.host} as job ${remote.jobId}` : ` on ${remote.host}`;
}

export function describeRun(run: Run): string {
  const { id, name, state, reason, notice } = run;
  return [`Run ${id} (${name}) ${VERBS[state]}${placeOf(run)}.`, reason, notice].filter(Boolean).join(' ');
}

/** Calls `stop` on the first Ctrl-C while `work` goes on. A second one ends this process as usual. */
async function onInterrupt<T>(stop: () => void, work: Promise<T>): Promise<T> {
  process.once('SIGINT', stop);
  return work.finally(() => process.off('SIGINT', stop));
}

/** Shows the progress of what `start` sends or fetches. */
export async function withTransfers<T>(start: (call: CallOptions<Partial<Progress>>) => Promise<T>): Promise<T> {
  const [bar, controller] = [progressBar(), new AbortController()];
  const onEvent = ({ label = '', done, total }: Partial<Progress>): void =>
    done !== undefined && total ? bar.update(done, total, label) : bar.stop();
  try {
    return await onInterrupt(() => controller.abort(), start({ signal: controller.signal, onEvent }));
  } catch (error) {
    throw controller.signal.aborted && !(error instanceof UserError) ? new UserError('Interrupted.') : error;
  } finally {
    bar.stop();
  }
}

/** Shows a run's output and progress until it ends. Ctrl-C cancels it. */
export async function attend({ api, options }: Session, { id, kind }: Run): Promise<Run> {
  const bar = progressBar();
  // A workload's command prints a result of its own.
  const stdout = options.json || kind !== 'job' ? process.stderr : process.stdout;
  const print = (stream: NodeJS.WriteStream, text: string): void => {
    bar.stop();
    stream.write(text);
  };
  let said = '';
  // Only its launcher writes to a workload's standard error, and that would bury the workload's own message.
  let withheld = '';
  const onEvent = ({ run, output }: RunUpdate): void => {
    const live = run.state === 'pending' || run.state === 'running';
    if (live && run.remote && describeRun(run) !== said) print(process.stderr, `${(said = describeRun(run))}\n`);
    if (output.stdout) print(stdout, output.stdout);
    if (kind !== 'job') withheld += output.stderr ?? '';
    else if (output.stderr) print(process.stderr, output.stderr);
    if (!live || !run.progress) return;
    const { done, total, label = '', secondsLeft } = run.progress;
    bar.update(done, total, secondsLeft ? `${label}  ${formatDuration(secondsLeft * 1000)} left` : label);
  };
  const cancel = (): void => {
    print(process.stderr, `\nCancelling run ${id}.\n`);
    api.runs.cancel({ id }).catch((error: Error) => print(process.stderr, `${error.message}\n`));
  };
  const following = api.runs.follow({ id, events: false, output: 'attempt' }, { onEvent });
  const ended = await onInterrupt(cancel, following).finally(() => bar.stop());
  if (!ended.explained) print(process.stderr, withheld);
  return ended;
}

export function failureOf(run: Run): UserError {
  const next = run.resumable && !run.explained ? ` Go on from its checkpoint with "slipway resume ${run.id}".` : '';
  return new UserError(describeRun(run) + next);
}

/** The end of `run`, `resume` and `again`: waits unless detached, reports, and fails unless the run completed. */
export async function conclude(session: Session, started: Run, detach?: boolean): Promise<void> {
  const run = detach ? started : await attend(session, started);
  const failed = !['pending', 'running', 'completed'].includes(run.state);
  session.report(run, () => (failed ? '' : `${describeRun(run)}\nIts folder is ${run.dir}`));
  if (failed) throw failureOf(run);
}

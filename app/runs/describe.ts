import { useMemoize } from '@vueuse/core';
import type { QueuedJob } from '../../main/api/hosts';
import type { Run, RunState } from '../../main/api/runs';

export type Tone = 'good' | 'warning' | 'error' | 'info' | undefined;

export const STATES: Record<RunState, { label: string; tone: Tone }> = {
  pending: { label: 'Pending', tone: 'warning' },
  running: { label: 'Running', tone: 'info' },
  completed: { label: 'Completed', tone: 'good' },
  failed: { label: 'Failed', tone: 'error' },
  cancelled: { label: 'Cancelled', tone: undefined },
  timeout: { label: 'Timed out', tone: 'error' },
  lost: { label: 'Lost', tone: 'error' },
};

export function isLive({ state }: Run): boolean {
  return state === 'pending' || state === 'running';
}

export function isPartitioned({ kind }: Run): boolean {
  return kind === 'train' || kind === 'solve';
}

export function stateOf(run: Run): { label: string; tone: Tone } {
  if (run.outOfMemory) return { label: 'Out of memory', tone: 'error' };
  if (isLive(run) && run.cancelRequested) return { label: 'Cancelling', tone: undefined };
  if (isLive(run) && run.launcher && run.remote) return { label: 'Sending', tone: 'info' };
  return run.remote?.held ? { label: 'Held', tone: 'warning' } : STATES[run.state];
}

const describeQueueState = useMemoize(
  (state: string): { label: string; tone: Tone } => ({
    label: state[0] + state.slice(1).toLowerCase().replaceAll('_', ' '),
    tone: STATES[state.toLowerCase() as RunState]?.tone,
  }),
  { getKey: (state) => state },
);

export function queueStateOf({ state }: QueuedJob): { label: string; tone: Tone } {
  return describeQueueState(state);
}

export function percent(share: number): string {
  return `${Math.floor(100 * share)}%`;
}

export function percentDone(run: Run | undefined): string | undefined {
  const progress = run?.state === 'running' && !run.cancelRequested ? run.progress : undefined;
  return progress?.total ? `${percent(progress.done / progress.total)} done` : undefined;
}

const CLOCK = new Intl.DateTimeFormat(undefined, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });
const DAY = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' });

/** The time for today, and the date otherwise. */
export function shortTime(time: number): string {
  return (new Date(time).toDateString() === new Date().toDateString() ? CLOCK : DAY).format(time);
}

export function fullTime(time: number): string {
  return `${DAY.format(time)}, ${CLOCK.format(time)}`;
}

/** A run, or a point of a sweep, as an entry of another screen's list. */
export function runItem(run: Run): { id: string; label: string; detail: string } {
  const [, point] = run.id.split('/');
  return {
    id: run.id,
    label: run.name,
    detail: `${point ? `Point ${point}` : stateOf(run).label} · ${fullTime(run.createdAt)}`,
  };
}

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { StopCause, TaskStatus } from '../runs/status';
import type { Task } from '../runs/task';
import type { WorkloadContext } from '../workloads/workload';

const LOOK_EVERY_MS = 250;

export class Interruption extends Error {
  constructor(readonly stopCause: StopCause) {
    super('The run was stopped.');
  }
}

/** Leaves a tenth of the time for the last step and the checkpoint: at least 10 s and at most 5 minutes. */
export function stoppingTime(startedAt: number, deadline: number): number {
  const limit = deadline - startedAt;
  return deadline - Math.min(300_000, Math.max(10_000, limit / 10), limit / 2);
}

/**
 * Launchers kill their ranks within moments of a signal, so a workload that writes checkpoints goes by the clock and
 * by a file instead. Any other is simply ended by the signal.
 */
export function watchForStop(dir: string, task: Task, started?: TaskStatus): Pick<WorkloadContext, 'signal' | 'pause'> {
  const controller = new AbortController();
  const stop = (cause: StopCause): void => controller.abort(new Interruption(cause));
  const stopAt = started?.deadline ? stoppingTime(started.startedAt, started.deadline) : Infinity;
  let lookedAt = 0;
  const look = (): void => {
    if (Date.now() - lookedAt < LOOK_EVERY_MS) return;
    lookedAt = Date.now();
    if (lookedAt >= stopAt) stop('timeout');
    // NFS remembers that a name was absent, but opening the folder makes it look again.
    if (readdirSync(join(dir, 'status')).includes(`${task.attempt}.stop`)) stop('signal');
  };
  if (task.graceful) process.on('SIGTERM', () => stop('signal'));
  return {
    signal: controller.signal,
    async pause() {
      if (task.graceful) look();
      await nextTurn();
    },
  };
}

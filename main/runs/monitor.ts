import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Caller, Host } from '../remote/host';
import { UserError, describeError, hasCode } from '../support/errors';
import { type Round, synchronise } from './synchronise';
import { notices } from './view';

/** How long to wait, given how long ago something last happened that makes a change likely. */
export function pace(quietMs: number, filesArriving: boolean): { filesMs: number; slurmMs: number } {
  const clamp = (value: number, least: number, most: number): number => Math.min(most, Math.max(least, value));
  return {
    filesMs: clamp(quietMs / 10, 200, filesArriving ? 2000 : 10_000),
    slurmMs: clamp(quietMs / 2, 1000, 30_000),
  };
}

interface Batch {
  dirs: Set<string>;
  urgent: boolean;
  done: Promise<Round>;
}

/** Gathers what all followers in this process want of one host into rounds that never overlap. */
class Monitor {
  private next?: Batch;
  private running: Promise<unknown> = Promise.resolve();
  private wake = new AbortController();
  private excitedAt = Date.now();
  private roundAt = 0;
  private askedAt = 0;
  private last?: Round;
  controllerDown = false;

  excite(): void {
    this.excitedAt = Date.now();
    this.wake.abort();
  }

  request(host: Host, dir: string, urgent: boolean): Promise<Round> {
    const batch = (this.next ??= { dirs: new Set(), urgent, done: this.running.then(() => this.round(host)) });
    this.running = batch.done.catch(() => {});
    batch.dirs.add(dir);
    batch.urgent ||= urgent;
    if (urgent) this.wake.abort();
    return batch.done;
  }

  private async round(host: Host): Promise<Round> {
    const current = (): ReturnType<typeof pace> => pace(Date.now() - this.excitedAt, this.last?.changed ?? false);
    const batch = this.next as Batch;
    while (!batch.urgent && Date.now() < this.roundAt + current().filesMs) {
      this.wake = new AbortController();
      await sleep(this.roundAt + current().filesMs - Date.now(), undefined, this.wake).catch(() => {});
    }
    this.next = undefined;
    const askSlurm = batch.urgent || Date.now() >= this.askedAt + current().slurmMs;
    try {
      const round = await synchronise(host, [...batch.dirs], askSlurm);
      if (round.awaitingSlurm.some((dir) => !this.last?.awaitingSlurm.includes(dir))) this.excite();
      if (askSlurm) this.controllerDown = round.controllerDown;
      return (this.last = round);
    } finally {
      this.roundAt = Date.now();
      if (askSlurm) this.askedAt = this.roundAt;
    }
  }
}

const monitors = new Map<string, Monitor>();

function monitorOf(host: Host): Monitor {
  const monitor = monitors.get(host.key) ?? new Monitor();
  monitors.set(host.key, monitor);
  return monitor;
}

/** After a submission, a cancellation or the like, the host is watched closely again. */
export function excite(host: Host): void {
  monitorOf(host).excite();
}

function untilAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  // One caller may wait for any number of runs.
  setMaxListeners(0, signal);
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason as Error);
    signal.addEventListener('abort', abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** Mirrors a remote run in the host's next round. What goes wrong is thrown, and kept as the run's notice. */
export async function refreshRun(dir: string, hostName: string, caller: Caller, when: 'now' | 'paced'): Promise<void> {
  // A round serves many callers, so one of them giving up must not end it.
  const host = new Host(hostName, { ...caller, signal: new AbortController().signal });
  const monitor = monitorOf(host);
  try {
    const { errors } = await untilAborted(monitor.request(host, dir, when === 'now'), caller.signal);
    if (errors.has(dir)) throw errors.get(dir);
    if (monitor.controllerDown) notices.set(dir, `Slurm's controller on ${hostName} is not answering.`);
    else notices.delete(dir);
  } catch (cause) {
    const error = hasCode(cause, 'ENOSPC', 'EDQUOT')
      ? new UserError(`The disk that holds ${dir} is full. The files are safe on ${hostName}: free some space.`)
      : cause;
    if (!caller.signal.aborted) notices.set(dir, describeError(error));
    throw error;
  }
}

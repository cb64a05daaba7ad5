import type { Progress } from './record';

export type RunEventBody =
  | { type: 'started'; attempt: number; ranks: number }
  | ({ type: 'progress' } & Progress)
  /** A workload's own record. After a resume, the steps since the checkpoint come a second time. */
  | { type: 'data'; name: string; data: unknown }
  /** `results/NAME` was written, or written again. */
  | { type: 'result'; name: string }
  | { type: 'checkpoint'; name: string }
  | { type: 'plan' }
  /** Only where no record tells how the workload ended, as at a point of a sweep. */
  | { type: 'failed'; reason: string; stopped: boolean };

/** One line of `events.jsonl`. `time` is in milliseconds since 1970. */
export type RunEvent = RunEventBody & { time: number };

/** Lines that a crash or a full disk left torn are passed over. */
export function parseEvents(text: string): RunEvent[] {
  return text.split('\n').flatMap((line) => {
    try {
      const event = JSON.parse(line) as RunEvent | null;
      return typeof event?.type === 'string' ? [event] : [];
    } catch {
      return [];
    }
  });
}

export function progressOf(event: RunEvent | undefined): Progress | undefined {
  if (event?.type !== 'progress') return undefined;
  return { done: event.done, total: event.total, label: event.label, secondsLeft: event.secondsLeft };
}

import { join } from 'node:path';
import { StringDecoder } from 'node:string_decoder';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Caller } from '../remote/host';
import { ConnectionError } from '../remote/transport';
import type { RunEvent } from './events';
import { supervisorEnds } from './local';
import { readEvents, readSlice } from './reading';
import { LOGS, type LogName, type Run, isFinished } from './record';
import { viewRun } from './view';

const OUTPUT_BATCH_BYTES = 1024 ** 2;
const SHOW_EVERY_MS = 500;

export interface RunUpdate {
  run: Run;
  /** Those that came since the last update. */
  events: RunEvent[];
  output: Partial<Record<LogName, string>>;
}

export interface FollowOptions {
  events: boolean;
  /** Which of the logs' text to report. */
  output: 'none' | 'attempt' | 'all';
  /** Reports this point of a sweep, as if it were the run, for as long as the sweep goes on. */
  point?: number;
}

/** Lets time pass and, for a remote run, mirrors what is new. A lost connection shows as the run's notice. */
async function awaitNews(run: Run, caller: Caller, followedMs: number): Promise<void> {
  if (!run.remote) {
    // A run that tells of its end need not be looked at so often, which would take time from it.
    const ended = supervisorEnds.get(run.dir);
    const pauseMs = Math.min(200, (ended ? 50 : 10) + followedMs / 30);
    await sleep(pauseMs, undefined, { signal: ended ?? caller.signal }).catch(() => {});
    return caller.signal.throwIfAborted();
  }
  const { refreshRun } = await import('./monitor');
  await refreshRun(run.dir, run.remote.host, caller, 'paced').catch((error: unknown) => {
    if (!(error instanceof ConnectionError)) throw error;
  });
}

/** Reports a run from its beginning until it has ended, and returns it. */
export async function followRun(
  dir: string,
  options: FollowOptions,
  caller: Caller,
  report: (update: RunUpdate) => void,
): Promise<Run> {
  const began = Date.now();
  let run = await viewRun(dir);
  let [eventOffset, reported] = [0, ''];
  const logs = (options.output === 'none' ? [] : LOGS).map((name) => ({
    name,
    offset: (options.output === 'attempt' && run.logStart?.[name]) || 0,
    decoder: new StringDecoder(),
  }));
  let news: Promise<void> | undefined;
  for (;;) {
    caller.signal.throwIfAborted();
    const subject = options.point === undefined ? run : await (await import('./points')).viewPoint(run, options.point);
    const { events, next } = options.events ? await readEvents(subject.dir, eventOffset) : { events: [], next: 0 };
    const output: RunUpdate['output'] = {};
    for (const log of logs) {
      const { bytes } = await readSlice(join(dir, `${log.name}.log`), log.offset, OUTPUT_BATCH_BYTES);
      log.offset += bytes.length;
      if (bytes.length > 0) output[log.name] = log.decoder.write(bytes);
    }
    const grew = next > eventOffset || Object.keys(output).length > 0;
    const shown = JSON.stringify(subject);
    if (grew || shown !== reported) report({ run: subject, events, output });
    const backlog =
      next - eventOffset > OUTPUT_BATCH_BYTES / 2 || JSON.stringify(output).length > OUTPUT_BATCH_BYTES / 8;
    [eventOffset, reported] = [next, shown];
    if (isFinished(run.state) && !grew) return run;
    if (isFinished(run.state) || backlog) continue;
    // Fetching large results takes long, and their progress is shown meanwhile.
    news ??= awaitNews(run, caller, Date.now() - began);
    if (await Promise.race([news.then(() => true), sleep(SHOW_EVERY_MS, false, { ref: false })])) news = undefined;
    run = await viewRun(dir);
  }
}

import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { parseEvents } from './events';
import { EVENTS_FILE, planFile } from './folder';
import { observeLocal } from './local';
import { readTail } from './reading';
import { type Progress, type Run, isFinished } from './record';
import { readRecord } from './store';

/** Why this process could not refresh a run, by its folder. */
export const notices = new Map<string, string>();
/** How far this process is with fetching a run's large files, by its folder. */
export const fetching = new Map<string, Progress>();

async function latestProgress(dir: string): Promise<Progress | undefined> {
  const events = parseEvents(await readTail(join(dir, EVENTS_FILE)));
  const event = events.findLast(({ type }) => type === 'progress' || type === 'started');
  if (event?.type !== 'progress') return undefined;
  return { done: event.done, total: event.total, label: event.label, secondsLeft: event.secondsLeft };
}

/** A run as it stands in its folder. A local run's process is checked; a host is not asked. */
export async function viewRun(dir: string): Promise<Run> {
  const stored = await readRecord(dir);
  const record = isFinished(stored.state) || stored.remote ? stored : await observeLocal(dir, stored);
  const ended = isFinished(record.state);
  const endedEarly = ended && record.state !== 'completed';
  return {
    ...record,
    dir,
    progress: fetching.get(dir) ?? (record.state === 'running' || endedEarly ? await latestProgress(dir) : undefined),
    notice: ended ? undefined : notices.get(dir),
    hasPlan: existsSync(join(dir, planFile())),
    resumable: endedEarly && (await readdir(join(dir, 'checkpoints')).catch(() => [])).length > 0,
  };
}

import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { progressOf } from './events';
import { planFile } from './folder';
import { observeLocal } from './local';
import { readLatestNews } from './reading';
import { type Progress, type Run, type RunRecord, isFinished } from './record';
import { readRecord } from './store';

/** Why this process could not refresh a run, by its folder. */
export const notices = new Map<string, string>();
/** How far this process is with fetching a run's large files, by its folder. */
export const fetching = new Map<string, Progress>();

async function latestProgress(dir: string, record: RunRecord): Promise<Progress | undefined> {
  if (record.sweep) return (await import('./points')).sweepProgress(dir, record);
  return progressOf(await readLatestNews(dir));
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
    progress:
      fetching.get(dir) ?? (record.state === 'running' || endedEarly ? await latestProgress(dir, record) : undefined),
    notice: ended ? undefined : notices.get(dir),
    hasPlan: existsSync(join(dir, planFile())),
    resumable: endedEarly && (await readdir(join(dir, 'checkpoints')).catch(() => [])).length > 0,
  };
}

// The points of a swept workload. Each one's worker keeps its results and its events in a folder of its own.
import { existsSync } from 'node:fs';
import { readFile, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { pointsOf, sweepSize } from '../jobs/sweep';
import { UserError } from '../support/errors';
import { progressOf } from './events';
import { SUMMARY_FILE, planFile, pointFolder, pointName } from './folder';
import { readLatestNews } from './reading';
import { type Progress, type Run, type RunRecord, isFinished } from './record';

/** A point as a run of its own, whose id is `RUN/INDEX`. */
export interface PointRun extends Run {
  values: Record<string, string>;
}

type Sweep = NonNullable<RunRecord['sweep']>;

function requireSweep({ id, sweep }: RunRecord): Sweep {
  if (!sweep) throw new UserError(`Run ${id} is not a sweep of a built-in workload, so it has no points.`);
  return sweep;
}

async function outcomeOf(run: Run, dir: string): Promise<Pick<Run, 'state' | 'reason' | 'progress' | 'summary'>> {
  if (existsSync(join(dir, SUMMARY_FILE))) {
    return { state: 'completed', summary: JSON.parse(await readFile(join(dir, SUMMARY_FILE), 'utf8')) };
  }
  const news = await readLatestNews(dir);
  const progress = progressOf(news);
  if (news?.type === 'failed' && !(news.stopped && isFinished(run.state))) {
    return { state: news.stopped ? 'pending' : 'failed', reason: news.reason };
  }
  if (!isFinished(run.state)) return { state: news ? 'running' : 'pending', progress };
  if (news) return { state: run.state, reason: run.reason, progress };
  return { state: 'cancelled', reason: 'The sweep ended before this point began.' };
}

async function describe(run: Run, index: number, values: PointRun['values']): Promise<PointRun> {
  const dir = pointFolder(run.dir, index);
  return {
    ...run,
    ...{ reason: undefined, outOfMemory: undefined, progress: undefined, sweep: undefined },
    ...(await outcomeOf(run, dir)),
    id: `${run.id}/${index}`,
    name: Object.entries(values)
      .map((entry) => entry.join('='))
      .join(' '),
    kind: requireSweep(run).kind,
    hasPlan: existsSync(join(dir, planFile())),
    dir,
    values,
  };
}

export async function viewPoint(run: Run, index: number): Promise<PointRun> {
  const values = pointsOf({ sweep: requireSweep(run).values }).at(index);
  if (!values) throw new UserError(`Run ${run.id} has no point ${index}.`);
  return describe(run, index, values);
}

/** One at a time, and only what `brief` keeps of each summary, since there may be a thousand long ones. */
export async function listPoints(run: Run, brief: (summary: object) => Run['summary']): Promise<PointRun[]> {
  const points: PointRun[] = [];
  for (const [index, values] of pointsOf({ sweep: requireSweep(run).values }).entries()) {
    const point = await describe(run, index, values);
    points.push({ ...point, summary: point.summary && brief(point.summary) });
  }
  return points;
}

/** In points, of which one that is under way counts as the share that it has done. */
export async function sweepProgress(dir: string, record: RunRecord): Promise<Progress> {
  const total = sweepSize({ sweep: requireSweep(record).values });
  const begun = new Set(await readdir(join(dir, 'results')).catch(() => []));
  let [ended, shares, latest] = [0, 0, 0];
  for (let index = 0; index < total; index++) {
    if (!begun.has(pointName(index))) continue;
    const folder = pointFolder(dir, index);
    const isComplete = existsSync(join(folder, SUMMARY_FILE));
    const news = isComplete ? undefined : await readLatestNews(folder);
    if (isComplete || (news?.type === 'failed' && !news.stopped)) ended++;
    else if (news?.type === 'progress') shares += news.done / (news.total || 1);
    latest = Math.max(latest, news?.time ?? 0);
  }
  const done = ended + shares;
  // A resumed sweep's rate is unknown: some of what is done was done by earlier attempts.
  const elapsed = record.attempt === 1 && record.startedAt ? latest - record.startedAt : 0;
  const secondsLeft = elapsed > 0 && done > 0 ? Math.round((elapsed * (total - done)) / done / 1000) : undefined;
  return { done, total, label: `${ended} of ${total} points`, secondsLeft };
}

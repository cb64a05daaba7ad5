import { join } from 'node:path';
import { UserError } from '../support/errors';
import { isFileName } from '../support/file-names';

export const RECORD_FILE = 'run.json';
export const JOB_FILE = 'job.yaml';
export const SCRIPT_FILE = 'job.sh';
export const SUPERVISOR_FILE = 'run.sh';
export const TASK_FILE = 'workload.json';
export const EVENTS_FILE = 'events.jsonl';
export const SUMMARY_FILE = 'summary.json';
/** Holds the run's id, and marks a folder on a host as one that Slipway made. */
export const OWNER_FILE = '.slipway-run';
export const SUBFOLDERS = ['status', 'results', 'checkpoints'];

export function planFile(rank = 0): string {
  return rank === 0 ? 'plan.json' : `plan.${rank}.json`;
}

/** Whether a relative path with forward slashes names a file below its folder. */
export function isConfined(path: string, platform = process.platform): boolean {
  return path.split('/').every((name) => isFileName(name, platform));
}

export function below(dir: string, path: string): string {
  if (!isConfined(path)) throw new UserError(`"${path}" is not a path inside the run folder.`);
  return join(dir, path);
}

export function runsFolder(workspace: string): string {
  return join(workspace, 'runs');
}

export function runFolder(workspace: string, id: string): string {
  if (!/^\w[\w.-]*$/.test(id)) throw new UserError(`"${id}" is not a run id. "slipway runs" lists them.`);
  return join(runsFolder(workspace), id);
}

export function pointName(index: number | string): string {
  return `point-${index}`;
}

/** Holds the results of one point of a sweep, with its events and plans. */
export function pointFolder(dir: string, index: number): string {
  return join(dir, 'results', pointName(index));
}

/** `RUN/INDEX` names a point of a sweep. */
export function locateRun(workspace: string, id: string): { dir: string; point?: number } {
  const [, run = id, index] = /^(.*)\/(\d+)$/.exec(id) ?? [];
  return { dir: runFolder(workspace, run), point: index === undefined ? undefined : Number(index) };
}

/** A path such as `results/x.mtx` in a run's folder, or the same file of a point. */
export function runFile(workspace: string, id: string, path: string): string {
  const { dir, point } = locateRun(workspace, id);
  return point === undefined ? below(dir, path) : below(pointFolder(dir, point), path.replace(/^results\//, ''));
}

import { join } from 'node:path';
import { UserError } from '../support/errors';
import { isFileName } from '../support/file-names';

export const RECORD_FILE = 'run.json';
export const JOB_FILE = 'job.yaml';
export const SCRIPT_FILE = 'job.sh';
export const SUPERVISOR_FILE = 'run.sh';
export const TASK_FILE = 'workload.json';
export const EVENTS_FILE = 'events.jsonl';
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

/** A path such as `results/x.mtx` in a run's folder. */
export function runFile(workspace: string, id: string, path: string): string {
  return below(runFolder(workspace, id), path);
}

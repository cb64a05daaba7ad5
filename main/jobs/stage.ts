import { posix } from 'node:path';
import { mapFiles } from '../workloads/settings';
import type { Group, Job } from './job';
import { pointsOf, textAt } from './sweep';

function sweptInputs({ workloadPoints = [] }: Group): string[] {
  const inputs: string[] = [];
  for (const settings of workloadPoints.length > 1 ? workloadPoints : []) {
    mapFiles(settings, (path, role) => (role === 'input' && inputs.push(path), path));
  }
  return inputs;
}

function atEveryPoint(job: Job, paths: string[]): string[] {
  const points = pointsOf(job);
  return paths.flatMap((path) => [...new Set(points.map((point) => textAt(path, point)))]);
}

/** The executables that come with the job. Absolute paths and bare programs are the host's own. */
export function stagedPrograms(job: Job): string[] {
  const paths = job.groups.flatMap(({ executable = '' }) => (executable.includes('/') ? executable : []));
  return atEveryPoint(job, paths).filter((path) => !posix.isAbsolute(path));
}

/** What must be beside the script when it runs, as written. */
export function stagedFiles(job: Job): string[] {
  const inputs = job.groups.flatMap(sweptInputs).filter((path) => !posix.isAbsolute(path));
  const paths = [...stagedPrograms(job), ...inputs, ...atEveryPoint(job, job.stage)];
  return [...new Set(paths.map((path) => posix.normalize(path)))];
}

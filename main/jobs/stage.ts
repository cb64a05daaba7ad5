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

/** What must be beside the script when it runs, as written. Absolute paths and bare programs are the host's own. */
export function stagedFiles(job: Job): string[] {
  const points = pointsOf(job);
  const atEveryPoint = (path: string): string[] => [...new Set(points.map((point) => textAt(path, point)))];
  const programs = job.groups.flatMap(({ executable = '' }) =>
    executable.includes('/') ? atEveryPoint(executable) : [],
  );
  const needed = [...programs, ...job.groups.flatMap(sweptInputs)].filter((path) => !posix.isAbsolute(path));
  const named = job.stage.flatMap(atEveryPoint);
  return [...new Set([...needed, ...named].map((path) => posix.normalize(path)))];
}

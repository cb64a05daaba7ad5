import { schemaProblems } from '../support/schema-problems';
import { workloadSettings, type WorkloadSettings } from '../workloads/settings';
import type { Job } from './job';
import { JobError, type KeyPath } from './job-error';
import { pointsOf, settingsAt } from './sweep';

/** A job file before its schema has seen it. */
interface Written {
  sweep?: unknown;
  groups?: ({ workload?: unknown } | null)[];
}

/** The file with its workloads at the first point of the sweep, where a placeholder has become a valid value. */
export function atFirstPoint(file: unknown): unknown {
  const { sweep, groups } = file as Written;
  if (!sweep || !Array.isArray(groups)) return file;
  const point = Object.fromEntries(Object.entries(sweep).map(([name, values]) => [name, String([values].flat()[0])]));
  const filled = groups.map((one) => (one?.workload ? { ...one, workload: settingsAt(one.workload, point) } : one));
  return { ...(file as object), groups: filled };
}

/** Adds each workload's settings as they were written, and at every point. */
export function withWorkloadPoints(job: Job, file: unknown): Job {
  const groups = job.groups.map((group, index) => {
    if (!group.workload) return group;
    const template = (file as Written).groups![index]!.workload;
    const points = pointsOf(job).map((point): WorkloadSettings => {
      const result = workloadSettings.safeParse(settingsAt(template, point), { reportInput: true });
      if (result.success) return result.data;
      const [{ path, message }] = schemaProblems(result.error, workloadSettings);
      const values = Object.entries(point).map(([name, value]) => `${name}=${value}`);
      throw new JobError(`With ${values.join(', ')}: ${message}`, ['groups', index, 'workload', ...(path as KeyPath)]);
    });
    return { ...group, workloadTemplate: JSON.stringify(template), workloadPoints: points };
  });
  return { ...job, groups };
}

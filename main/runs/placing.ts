import { type Cluster, coreCount } from '../cluster/model';
import type { Job } from '../jobs/job';
import { countTasks, ownArray } from '../jobs/own-array';
import { placeJob } from '../jobs/place';
import type { Plan } from '../jobs/plan';
import { sweepSize } from '../jobs/sweep';
import { UserError } from '../support/errors';
import { JOB_FILE } from './folder';
import { type Request, parseRequestedJob } from './request';

/** A command such as `solve --on` should not take a whole node of a shared cluster unasked. */
const SHORTHAND_CORES = 8;

/** A workload that was started by itself says nothing of resources, so they follow from its settings. */
function fitShorthand(job: Job, cluster: Cluster, scheduler: 'slurm' | 'none'): Job {
  const [group] = job.groups;
  const { threads, device } = group.workload as { threads?: number; device?: string };
  const largest = cluster.nodes.reduce((most, node) => Math.max(most, coreCount(node)), 1);
  const fairShare = Math.max(1, Math.floor(largest / group.processes));
  const cores = threads ?? (scheduler === 'slurm' ? Math.min(SHORTHAND_CORES, fairShare) : fairShare);
  const devices =
    scheduler === 'slurm' &&
    device === 'cuda' &&
    ({ gpus: { numerator: 1, denominator: 1 }, gpuType: 'CUDA' } as const);
  return { ...job, oversubscribe: scheduler === 'none', groups: [{ ...group, cores, ...devices }] };
}

export async function placeRequest(request: Request, cluster: Cluster, scheduler: 'slurm' | 'none'): Promise<Plan> {
  const job = request.job ?? (await parseRequestedJob(request.text, JOB_FILE));
  if (scheduler === 'none' && ownArray(job) !== undefined) {
    const remedy = 'Run it on a Slurm host, or write a "sweep" in its place.';
    throw new UserError(
      `--array=${ownArray(job)} needs Slurm, and there is none on ${cluster.nodes[0].name}. ${remedy}`,
    );
  }
  return placeJob(request.shorthand ? fitShorthand(job, cluster, scheduler) : job, cluster, { scheduler });
}

export function arrayTasks(plan: Plan): number | undefined {
  const indices = ownArray(plan.job);
  if (indices !== undefined) return countTasks(indices);
  return plan.array ? sweepSize(plan.job) : undefined;
}

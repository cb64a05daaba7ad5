import { z } from 'zod';
import type { Launcher } from '../../cluster/model';
import type { Job } from '../../jobs/job';
import { JobError } from '../../jobs/job-error';
import { type Place, placeJob } from '../../jobs/place';
import type { Plan } from '../../jobs/plan';
import type { Context } from '../operation';

/** Where a job is placed: a folder of configuration files, an SSH host, or with neither, this machine. */
export const target = z.object({ cluster: z.string().optional(), host: z.string().optional() });
export type Target = z.output<typeof target>;

async function find({ cluster, host }: Target, job: Job, context: Context): Promise<Place> {
  if (cluster !== undefined) {
    return { cluster: await (await import('../../cluster/load')).loadCluster(cluster), scheduler: 'slurm' };
  }
  if (host === undefined)
    return { cluster: await (await import('./this-machine')).thisMachine(job), scheduler: 'none' };
  const [{ readPlace }, { Host }] = await Promise.all([import('../../remote/cluster'), import('../../remote/host')]);
  return readPlace(new Host(host, context), context.workspace);
}

export async function placeOn(job: Job, where: Target & { launcher?: Launcher }, context: Context): Promise<Plan> {
  const { launcher } = where;
  const { cluster, scheduler } = await find(where, job, context);
  // Asking for srun or smpirun on one machine treats it as a Slurm cluster of one node.
  return placeJob(job, cluster, { launcher, scheduler: launcher && launcher !== 'mpirun' ? 'slurm' : scheduler });
}

const FOR_ANY_CLUSTER =
  'so Slurm is left to place the ranks. With --cluster DIR or --on HOST the job is checked to fit.';

function needsSlurm({ account, qos, dependencies, sbatch, script, groups }: Job): boolean {
  const ofGroups = groups.flatMap((group) => [group.partition, group.constraint, group.nodelist, ...group.sbatch]);
  return [account, qos, script, ...dependencies, ...sbatch, ...ofGroups].some((value) => value !== undefined);
}

/** With no cluster or host, a script is for this machine unless the job is meant for Slurm or is too large. */
export async function placeAnywhere(job: Job, launcher: Launcher | undefined, context: Context): Promise<Plan> {
  const anywhere = async (reason: string): Promise<Plan> => {
    const plan = (await import('../../jobs/portable')).planForAnyCluster({
      ...job,
      launcher: launcher ?? job.launcher,
    });
    return { ...plan, notes: [{ severity: 'info', message: `${reason}, ${FOR_ANY_CLUSTER}`, path: [] }] };
  };
  const asked = launcher ?? job.launcher;
  // A share is a share of this machine.
  const hasShare = job.groups.some((group) => group.share);
  if (!hasShare && (asked ? asked === 'srun' : needsSlurm(job))) return anywhere('No cluster is given');
  return placeOn(job, { launcher }, context).catch((error: unknown) => {
    if (!(error instanceof JobError) || asked === 'mpirun') throw error;
    return anywhere('The job does not fit this machine and no cluster is given');
  });
}

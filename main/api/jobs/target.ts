import { z } from 'zod';
import type { Cluster } from '../../cluster/model';
import type { Job, Launcher } from '../../jobs/job';
import { placeJob } from '../../jobs/place';
import type { Plan, Site } from '../../jobs/plan';
import type { Context } from '../operation';

/** Where a job is placed: a folder of configuration files, an SSH host, or with neither, this machine. */
export const target = z.object({ cluster: z.string().optional(), host: z.string().optional() });
export type Target = z.output<typeof target>;

interface Place {
  cluster: Cluster;
  scheduler: Site['scheduler'];
}

async function find({ cluster, host }: Target, job: Job, context: Context): Promise<Place> {
  if (cluster !== undefined) {
    return { cluster: await (await import('../../cluster/load')).loadCluster(cluster), scheduler: 'slurm' };
  }
  if (host === undefined)
    return { cluster: await (await import('./this-machine')).thisMachine(job), scheduler: 'none' };
  const [{ readCluster }, { Host }, { siteOf }] = await Promise.all([
    import('../../remote/configuration'),
    import('../../remote/host'),
    import('../../remote/site'),
  ]);
  const remote = new Host(host, context);
  return { cluster: await readCluster(remote), scheduler: (await siteOf(remote)).slurm ? 'slurm' : 'none' };
}

/** Asking for srun or smpirun on this machine treats it as a Slurm cluster of one node. */
export async function placeOn(job: Job, where: Target & { launcher?: Launcher }, context: Context): Promise<Plan> {
  const { launcher } = where;
  const { cluster, scheduler } = await find(where, job, context);
  return placeJob(job, cluster, { launcher, scheduler: launcher && launcher !== 'mpirun' ? 'slurm' : scheduler });
}

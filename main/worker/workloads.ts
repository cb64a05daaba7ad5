import type { WorkloadSettings } from '../workloads/settings';
import type { Workload, WorkloadContext } from '../workloads/workload';

const FOLDERS = { solve: 'solver', simulate: 'swe', train: 'graphcast' };
const workloads = import.meta.glob<Workload<unknown>>('../workloads/*/run.ts', { import: 'run' });

export async function runWorkload(settings: WorkloadSettings, context: WorkloadContext): Promise<object> {
  const run = await workloads[`../workloads/${FOLDERS[settings.kind]}/run.ts`]();
  return run(settings, context);
}

/** What the job's script has told this process. */
export function thisRank(): Pick<WorkloadContext, 'rank' | 'size' | 'cores'> {
  const { SLIPWAY_GROUP_RANK: rank, SLIPWAY_GROUP_SIZE: size, OMP_NUM_THREADS: threads } = process.env;
  return { rank: Number(rank ?? 0), size: Number(size ?? 1), cores: size ? Number(threads) || undefined : undefined };
}

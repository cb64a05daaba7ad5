import type { Group } from './job';
import type { Plan, Segment } from './plan';

/** The variable that tells a host rank its devices. NEC MPI itself puts native ranks on theirs. */
export function deviceVariable(group: Group, segment: Segment): string | undefined {
  if (!group.gpus || segment.onVectorEngine) return undefined;
  const variables = { CUDA: 'CUDA_VISIBLE_DEVICES', ROCm: 'ROCR_VISIBLE_DEVICES', VE: 'VEDA_VISIBLE_DEVICES' };
  return variables[group.gpuType ?? 'CUDA'];
}

/** What all ranks of a segment are given. The group's own variables win. */
export function commonEnvironment(plan: Plan, segment: Segment): Record<string, string> {
  const group = plan.job.groups[segment.group];
  // Unless each rank is confined to its own cores, OMP_PLACES would pile the threads of all on the first few.
  const isConfined =
    !plan.usesNecMpi && (plan.allocation === 'shared' ? !plan.job.oversubscribe : plan.site.bindsTasks);
  const threads = String(segment.threads);
  return {
    OMP_NUM_THREADS: threads,
    ...(segment.onVectorEngine && { VE_OMP_NUM_THREADS: threads }),
    ...(group.isOpenMp && isConfined && { OMP_PLACES: 'cores' }),
    SLIPWAY_GROUP: group.name,
    SLIPWAY_GROUP_SIZE: String(group.processes),
    ...group.environment,
  };
}

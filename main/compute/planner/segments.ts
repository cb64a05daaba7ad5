import type { Plan, PlanDispatch } from './plan';

export type Role = 'kernels' | 'start' | 'wait';

export function roleOf({ operation, attributes }: PlanDispatch): Role {
  if (attributes.communicator === undefined) return 'kernels';
  return operation === 'wait' ? 'wait' : 'start';
}

/**
 * The order in which a plan is issued. MPI cannot be recorded, so each start and each wait ends a run of kernels.
 * Within a level, transfers start before the kernels and are awaited after them, so that the two overlap.
 */
export function splitAtCollectives({ levels, dispatches }: Plan): { kind: Role; dispatches: number[] }[] {
  const segments: ReturnType<typeof splitAtCollectives> = [];
  for (const level of levels) {
    for (const kind of ['start', 'kernels', 'wait'] as const) {
      for (const index of level.filter((each) => roleOf(dispatches[each]) === kind)) {
        const last = segments.at(-1);
        if (kind === 'kernels' && last?.kind === kind) last.dispatches.push(index);
        else segments.push({ kind, dispatches: [index] });
      }
    }
  }
  return segments;
}

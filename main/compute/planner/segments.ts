import type { Node, Wait } from '../tape';
import type { Tensor } from '../tensor';
import type { Plan, PlanDispatch } from './plan';

export type Role = 'kernels' | 'start' | 'wait';

export function roleOf({ operation, attributes }: Pick<PlanDispatch, 'operation' | 'attributes'>): Role {
  if (attributes.communicator === undefined) return 'kernels';
  return operation === 'wait' ? 'wait' : 'start';
}

const OVERLAPS = 'overlaps a transfer';

/** Adds the ordering edges that keep what was recorded between a collective's start and its wait between them. */
export function holdWithinTransfers(nodes: readonly Node[]): Node[] {
  const workByRequest = new Map<Tensor, Tensor[]>();
  const after = (node: Node, tensors: Iterable<Tensor>): Node => ({
    ...node,
    waits: [...node.waits, ...Array.from(tensors, (tensor): Wait => ({ tensor, reason: OVERLAPS }))],
  });
  return nodes.map((node) => {
    const role = roleOf({ operation: node.operation.name, attributes: node.attributes });
    const request = node.outputs[1];
    if (role === 'start') workByRequest.set(request, []);
    if (role === 'wait') {
      const work = workByRequest.get(request)!;
      workByRequest.delete(request);
      return after(node, work);
    }
    if (role === 'start' || workByRequest.size === 0) return node;
    for (const work of workByRequest.values()) work.push(...node.outputs);
    return after(node, workByRequest.keys());
  });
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

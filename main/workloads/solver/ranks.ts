import type { Graph } from '../../compute/graph';
import type { Tensor } from '../../compute/tensor';

/** The processes of a job. Each gives zeros for what it does not hold, so that a sum gathers, without rounding. */
export interface Ranks {
  rank: number;
  size: number;
  /** Records a sum over all ranks, in place. */
  sum(graph: Graph, tensor: Tensor): void;
  /** The sum of `values` over all ranks. */
  total(values: Float64Array): Float64Array;
}

export const ALONE: Ranks = { rank: 0, size: 1, sum: () => undefined, total: (values) => values };

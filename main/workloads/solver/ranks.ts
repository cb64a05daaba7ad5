import { allReduce, joinWorld } from '../../compute/collectives';
import { type Device, runOnce } from '../../compute/device';
import { Graph } from '../../compute/graph';
import { persistent, type Tensor } from '../../compute/tensor';

/** The processes of a job. Each gives zeros for what it does not hold, so that a sum gathers, without rounding. */
export interface Ranks {
  rank: number;
  size: number;
  /** Records a sum over all ranks, in place. */
  sum(graph: Graph, tensor: Tensor): void;
  /** The sum of `values` over all ranks. */
  total(values: Float64Array): Float64Array;
  close(): void;
}

export const ALONE: Ranks = {
  rank: 0,
  size: 1,
  sum: () => undefined,
  total: (values) => values,
  close: () => undefined,
};

export function joinRanks(device: Device): Ranks {
  const world = joinWorld(device);
  return {
    rank: world.rank,
    size: world.size,
    sum: (graph, tensor) => void allReduce(graph, world, tensor),
    total(values) {
      const graph = new Graph('float64');
      const tensor = allReduce(graph, world, persistent('total', 'float64', [values.length], values));
      runOnce(device, graph);
      const sums = device.read(tensor) as Float64Array;
      device.release(tensor);
      return sums;
    },
    close: () => world.close(),
  };
}

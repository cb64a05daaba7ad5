import { hostname } from 'node:os';
import { allReduce, joinWorld } from '../../compute/collectives';
import type { Device } from '../../compute/device';
import type { Graph } from '../../compute/graph';
import type { Tensor } from '../../compute/tensor';
import { LONE_READER, type Readers } from '../../formats/readers';
import { UserError } from '../../support/errors';
import { formatCount } from '../../support/units';
import { type BlockRange, type BlockShape, shareOf } from './matrix';

/** The processes of a job. They must all make the same calls. */
export interface Ranks extends Readers {
  /** Records a sum over all ranks, in place. */
  sum(graph: Graph, tensor: Tensor): void;
  /** Sends each rank its part, and gives what each sent to this one. */
  exchange(parts: Float64Array[]): Float64Array[];
  close(): void;
}

export const ALONE: Ranks = {
  ...LONE_READER,
  sum: () => undefined,
  exchange: (parts) => parts,
  close: () => undefined,
};

export function joinRanks(device: Device): Ranks {
  const world = joinWorld(device);
  const gather: Ranks['gather'] = (values) => world.exchangeHost(new Array<typeof values>(world.size).fill(values));
  const machines = gather(Buffer.from(hostname())).map(String);
  return {
    rank: world.rank,
    size: world.size,
    onThisMachine: machines.filter((machine) => machine === machines[world.rank]).length,
    gather,
    sum: (graph, tensor) => void allReduce(graph, world, tensor),
    exchange: (parts) => world.exchangeHost(parts),
    close: () => world.close(),
  };
}

export function ownShare({ blocks, size }: Pick<BlockShape, 'blocks' | 'size'>, ranks: Ranks): BlockRange {
  if (ranks.size <= blocks) return shareOf(blocks, ranks.size, ranks.rank);
  throw new UserError(
    `The matrix has ${formatCount(blocks, 'block')} of size ${size}, too few for ${ranks.size} processes. Use fewer.`,
  );
}

/** Combines each of `values` over the ranks, in their order, so that all get the very same result. */
export function totals(
  ranks: Ranks,
  values: ArrayLike<number>,
  combine = (sum: number, value: number): number => sum + value,
): Float64Array {
  return ranks.gather(values).reduce((sums, part) => sums.map((sum, index) => combine(sum, part[index])));
}

/** Sends `values` to rank `to`, if there is one, and gives what each rank sent to this one. */
export function send(ranks: Ranks, to: number, values: Float64Array): Float64Array[] {
  const nothing = new Float64Array();
  return ranks.exchange(Array.from({ length: ranks.size }, (_, rank) => (rank === to ? values : nothing)));
}

export const largestOver = (ranks: Ranks, value: number): number => totals(ranks, [value], Math.max)[0];

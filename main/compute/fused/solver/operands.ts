import type { DeviceInfo } from '../../device';
import type { Graph } from '../../graph';
import type { Call } from '../../operation';
import type { Tensor } from '../../tensor';
import { type Level, separatorCount, unpackLevels } from './level';

/** Consecutive levels, from `packLevels`. */
export type LevelsAttribute = { levels: readonly number[] };

export const MAX_CUDA_BLOCK_SIZE = 1536;
const MAX_JOINED_LEVELS = 8;

/** Whether one CUDA thread block can walk all of these levels, which saves a launch for each. */
export function canJoin(levels: readonly Level[], size: number): boolean {
  const chains = size <= 4 ? 32 : size <= 8 ? 16 : 0;
  return levels.length <= MAX_JOINED_LEVELS && levels.every((level) => separatorCount(level) < chains);
}

export function kernelSupports(device: DeviceInfo, { inputs, outputs, attributes }: Call<LevelsAttribute>): boolean {
  const levels = unpackLevels(attributes.levels);
  const size = inputs[0].shape[inputs[0].rank - 2];
  if (![...inputs, ...outputs].every((tensor) => tensor.contiguous)) return false;
  if (device.kind !== 'cuda') return levels.length === 1;
  return size <= MAX_CUDA_BLOCK_SIZE && (levels.length === 1 || canJoin(levels, size));
}

/**
 * A separator's diagonal block and right-hand side arrive as two terms, one from the chain on each side, so that no
 * two chains write one place. This adds them up; `terms` is (system, chain, term, n, columns).
 */
export function sumTerms(graph: Graph, terms: Tensor, out?: Tensor): Tensor {
  return terms.shape[2] === 1
    ? graph.copy(terms.select(2, 0), out)
    : graph.add(terms.select(2, 0), terms.select(2, 1), out);
}

/** out −= aᵀ b */
export function subtractProduct(graph: Graph, out: Tensor, a: Tensor, b: Tensor): void {
  graph.matmul(a.transpose(), b, { alpha: -1, add: out, out, precision: 'exact' });
}

import { type Device, runOnce } from '../../compute/device';
import { chainGroups, separatorAt } from '../../compute/fused/solver/level';
import type { LevelStack } from '../../compute/fused/solver/stack';
import { Graph } from '../../compute/graph';
import { persistent } from '../../compute/tensor';

/** For each system. */
export interface Pivots {
  logDeterminant: Float64Array;
  /** The row of the first pivot that was not positive, counted from 1; or 0. */
  failedRow: Float64Array;
}

export const noPivots = (systems: number): Pivots => ({
  logDeterminant: new Float64Array(systems),
  failedRow: new Float64Array(systems),
});

/** The block of the stack's lowest level that is `block` of level `index`. */
export function lowestBlock({ levels }: Pick<LevelStack, 'levels'>, index: number, block: number): number {
  return levels.slice(0, index).reduceRight((above, level) => separatorAt(level, above), block);
}

/** Each value is a square root, so one more factor cannot take a product of this range out of a double's. */
const [LEAST_PRODUCT, LARGEST_PRODUCT] = [1e-100, 1e100];

/** Not finite unless all the values are positive. */
function logOfProduct(values: ArrayLike<number>): number {
  let [sum, product] = [0, 1];
  for (let index = 0; index < values.length; index++) {
    product *= values[index];
    if (product > LEAST_PRODUCT && product < LARGEST_PRODUCT) continue;
    sum += Math.log(product);
    product = 1;
  }
  return sum + Math.log(product);
}

/**
 * Adds a stack's pivots to `pivots`, in the order of elimination, since a failure spoils all that follows it.
 * `place` gives the matrix's block for each of the stack's lowest level.
 */
export function addPivots(device: Device, stack: LevelStack, place: (block: number) => number, pivots: Pivots): void {
  const { systems, size, dtype } = stack.options;
  const area = size * size;
  const graph = new Graph();
  const parts = stack.levels.flatMap((level, index) =>
    chainGroups(level)
      .filter(({ length }) => length > 0)
      .map((group) => {
        const factor = stack.factors[index];
        const shape = [systems, group.count * group.length, size];
        const diagonals = factor.strided(shape, [factor.strides[0], group.width * area, size + 1], group.slot * area);
        return { index, group, tensor: graph.copy(diagonals, persistent('pivots', dtype, shape)) };
      }),
  );
  if (parts.length > 0) runOnce(device, graph);

  for (const { index, group, tensor } of parts) {
    const values = device.read(tensor);
    device.release(tensor);
    const rows = values.length / systems;
    for (let system = 0; system < systems; system++) {
      if (pivots.failedRow[system] !== 0) continue;
      const own = values.subarray(system * rows, (system + 1) * rows);
      const sum = logOfProduct(own);
      if (!Number.isFinite(sum)) {
        const row = own.findIndex((pivot) => !(pivot > 0 && pivot < Infinity));
        const step = Math.floor(row / size);
        const chainStart = group.start + Math.floor(step / group.length) * stack.levels[index].stride;
        const block = lowestBlock(stack, index, chainStart + (step % group.length) * group.direction);
        pivots.failedRow[system] = place(block) * size + (row % size) + 1;
      }
      pivots.logDeterminant[system] += 2 * sum;
    }
  }
}

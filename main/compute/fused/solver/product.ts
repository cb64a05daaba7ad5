import type { ConformanceCase } from '../../conformance/case';
import { defineFused, type FusedOperation } from '../../operation';
import type { Tensor } from '../../tensor';

const SHAPES = [
  { systems: 2, blocks: 7, size: 3, quick: true },
  { systems: 1, blocks: 1, size: 1 },
  { systems: 3, blocks: 2500, size: 2 },
  { systems: 1, blocks: 5, size: 8 },
  { systems: 2, blocks: 3, size: 13 },
  { systems: 1, blocks: 4, size: 70 },
];

function caseOf({ systems, blocks, size, quick }: (typeof SHAPES)[number], absolute: boolean): ConformanceCase {
  return {
    name: `${systems} × ${blocks} blocks of ${size}${absolute ? ', in magnitude' : ''}`,
    quick,
    build(graph, data) {
      const vectors = [blocks, 1].map((count) => [systems, count, size, 1]);
      const matrix = [systems, blocks, size, size];
      const inputs = [matrix, matrix, ...vectors].map((shape) => data.random('float64', shape));
      const outputs = vectors.map((shape) => data.output('float64', shape));
      graph.call(solverProduct, { inputs, outputs, attributes: { absolute } });
      return outputs;
    },
  };
}

/**
 * A x, or with `absolute` |A| x, for a run of blocks: [diagonal (S, N, n, n), lower (S, N, n, n), x (S, N, n, r), the
 * block of x that follows (S, 1, n, r)] → [the product (S, N, n, r), its term in the block that follows (S, 1, n, r)].
 */
export const solverProduct: FusedOperation<{ absolute: boolean }> = defineFused({
  name: 'solverProduct',
  inPlace: () => false,
  supports: (_, { inputs, outputs }) =>
    inputs[2].shape[3] === 1 &&
    [...inputs, ...outputs].every(({ contiguous, dtype }) => contiguous && dtype === 'float64'),
  expand(graph, { inputs: [ownDiagonal, ownLower, x, next], outputs: [out, spill], attributes: { absolute } }) {
    const [diagonal, lower] = [ownDiagonal, ownLower].map((blocks) => (absolute ? graph.map('abs', [blocks]) : blocks));
    const last = x.shape[1] - 1;
    const add = (blocks: Tensor, vector: Tensor, sums: Tensor): Tensor =>
      graph.matmul(blocks, vector, { add: sums, out: sums, precision: 'exact' });
    const [coupling, end] = [lower, x].map((tensor) => tensor.slice(1, last, last + 1));
    graph.matmul(diagonal, x, { out, precision: 'exact' });
    graph.matmul(coupling, end, { out: spill, precision: 'exact' });
    add(coupling.transpose(), next, out.slice(1, last, last + 1));
    if (last === 0) return;
    add(lower.slice(1, 0, last), x.slice(1, 0, last), out.slice(1, 1, last + 1));
    add(lower.slice(1, 0, last).transpose(), x.slice(1, 1, last + 1), out.slice(1, 0, last));
  },
  cases: SHAPES.flatMap((shape) => [caseOf(shape, false), caseOf(shape, true)]),
});

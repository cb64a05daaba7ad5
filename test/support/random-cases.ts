import { CaseData, type ConformanceCase } from '../../main/compute/conformance/case';
import type { DType } from '../../main/compute/dtype';
import type { Tensor } from '../../main/compute/tensor';

const EXTENTS = [1, 2, 3, 4, 5, 8, 12, 16, 17, 24, 31, 32, 33, 48, 64, 65, 100];

/** One of each kind of basic operation, on seeded sizes, with each operand in a layout of its own. */
export function randomCase(seed: number): ConformanceCase {
  const dtype: DType = (['float32', 'float64', 'bfloat16'] as const)[seed % 3];
  return {
    name: `random layouts ${seed}`,
    build(graph) {
      const data = new CaseData(Math.imul(seed + 1, 0x9e3779b1));
      const below = (count: number) => Math.floor(data.next() * count);
      const [batch, m, n, k] = [1 + below(3), ...[0, 1, 2].map(() => EXTENTS[below(EXTENTS.length)])];

      /** Dimensions are stored in any order, and some are padded or spaced. */
      function laidOut(shape: number[], make: (stored: number[]) => Tensor) {
        const keys = shape.map(() => data.next());
        const order = [...shape.keys()].sort((a, b) => keys[a] - keys[b]);
        const ranges = order.map(() => ({ start: [0, 0, 1, 4][below(4)], step: below(6) ? 1 : 2 }));
        const base = make(order.map((dim, i) => ranges[i].start + shape[dim] * ranges[i].step));
        const view = ranges.reduce((each, { start, step }, i) => each.slice(i, start, undefined, step), base);
        return view.permute(shape.map((_, dim) => order.indexOf(dim)));
      }
      const input = (...shape: number[]) => laidOut(shape, (stored) => data.random(dtype, stored, 0.5, 1));
      const output = (...shape: number[]) => laidOut(shape, (stored) => data.output(dtype, stored));
      const indices = data.values(
        'int32',
        [k],
        Array.from({ length: k }, () => below(m)),
      );
      const offsets = data.values('int32', [3], [0, below(k), k]);

      const results = [
        graph.fma(input(batch, m, n), input(m, 1), input(n), output(batch, m, n)),
        graph.copy(input(batch, m, n), output(batch, m, n)),
        graph.sum(input(m, batch, n), [0], output(batch, n)),
        graph.maximum(input(m, batch, n), [0, 2], output(batch)),
        graph.matmul(input(batch, m, k), input(k, n), { add: input(m, n), beta: -2, out: output(batch, m, n) }),
        graph.gather(input(m, n), indices, output(k, n)),
        graph.segmentSum(input(m, n), offsets, { order: indices, out: output(2, n) }),
      ];
      if (dtype === 'bfloat16') return results;

      const [square, modes] = [input(batch, m, m), 1 + below((n >> 1) + 1)];
      graph.fill(square.strided([batch, m], [square.strides[0], square.strides[1] + square.strides[2]]), m + 1);
      const { factor } = graph.cholesky(square, output(batch, m, m));
      return [
        ...results,
        factor,
        graph.triangularSolve(square, below(2) ? 'lower' : 'upper', input(m, n), output(batch, m, n)),
        graph.rfft(input(batch, 7, n), { out: output(batch, 7, modes, 2) }),
        graph.irfft(input(batch, 7, modes, 2), n, { out: output(batch, 7, n) }),
      ];
    },
  };
}

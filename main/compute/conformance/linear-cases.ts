import type { DType, Precision } from '../dtype';
import type { Tensor } from '../tensor';
import type { CaseData, ConformanceCase } from './case';

const WIDE = ['float64', 'float32'] as const;

/** [batch, m, n, k]. They reach ragged tiles, several blocks, a long sum that is split, and many small products. */
const PRODUCTS = [
  [2, 7, 5, 3],
  [1, 1, 1, 1],
  [1, 3, 4, 0],
  [1, 131, 67, 35],
  [1, 136, 72, 64],
  [3, 17, 1, 33],
  [1, 13, 290, 270],
  [1, 16, 24, 4200],
  [300, 4, 4, 4],
];

const PRODUCT_TYPES: { a: DType; b: DType; out: DType; precision?: Precision }[] = [
  { a: 'float64', b: 'float64', out: 'float64' },
  { a: 'float32', b: 'float32', out: 'float32' },
  { a: 'float32', b: 'float32', out: 'float32', precision: 'tf32' },
  { a: 'bfloat16', b: 'bfloat16', out: 'bfloat16', precision: 'bfloat16' },
  { a: 'bfloat16', b: 'float32', out: 'float32', precision: 'bfloat16' },
];

const products = PRODUCT_TYPES.flatMap(({ precision, ...types }) =>
  PRODUCTS.map(([batch, m, n, k], index): ConformanceCase => ({
    name: `matmul ${types.a} by ${types.b} as ${precision ?? 'exact'}, ${batch} of ${m} × ${n} × ${k}`,
    precision,
    quick: index === 0,
    build(graph, data) {
      const [a, b] = [data.random(types.a, [batch, m, k]), data.random(types.b, [batch, k, n])];
      const aTurned = data.random(types.a, [batch, k, m]).transpose();
      const bTurned = data.random(types.b, [n, k]).transpose();
      const spaced = data
        .random(types.a, [m, batch, 2 * k + 1])
        .transpose(0, 1)
        .slice(2, 1, undefined, 2);
      const sum = data.random(types.out, [batch, n, m]).transpose();
      const out = (): Tensor => data.output(types.out, [batch, m, n]);
      return [
        graph.matmul(a, b, { out: out() }),
        graph.matmul(a, bTurned, { add: data.random(types.b, [n]), out: out() }),
        graph.matmul(aTurned, b, { alpha: -1, add: sum, beta: 0.5, out: sum }),
        graph.matmul(spaced, bTurned, {
          out: data
            .output(types.out, [batch, m + 1, n, 2])
            .slice(1, 1)
            .select(3, 1),
        }),
      ];
    },
  })),
);

/** A dominant diagonal, rubbish below it, and NaN above it, where nothing may be read. */
function lowerTriangles(data: CaseData, dtype: DType, batch: number, n: number, badPivot = -1): Tensor {
  const values = Float64Array.from({ length: batch * n * n }, (_, at) => {
    const [row, column] = [Math.floor(at / n) % n, at % n];
    if (row === column) return at === badPivot * (n + 1) ? -1 : 2 + data.next();
    return row > column ? (data.next() - 0.5) / Math.sqrt(n) : NaN;
  });
  return data.values(dtype, [batch, n, n], values);
}

const factorisations = WIDE.flatMap((dtype) =>
  [
    [3, 5],
    [2, 1],
    [70, 4],
    [2, 33],
    [1, 175],
  ].flatMap(([batch, n], index): ConformanceCase[] => [
    {
      name: `cholesky ${dtype}, ${batch} of ${n}`,
      quick: index === 0,
      build(graph, data) {
        const [a, indefinite] = [lowerTriangles(data, dtype, batch, n), lowerTriangles(data, dtype, batch, n, n >> 1)];
        const status = (): Tensor => data.output('int32', [batch, 2]).select(1, 0);
        return [
          graph.cholesky(
            a,
            data
              .output(dtype, [batch, n, n + 1])
              .slice(2, 1)
              .transpose(),
            status(),
          ),
          graph.cholesky(indefinite, indefinite, status()),
        ].flatMap(({ factor, status }) => [factor, status]);
      },
    },
    {
      name: `triangularSolve ${dtype}, ${batch} of ${n}`,
      quick: index === 0,
      build(graph, data) {
        const [t, own] = [lowerTriangles(data, dtype, batch, n), data.random(dtype, [batch, 19, n]).transpose()];
        return [
          graph.triangularSolve(t, 'lower', data.random(dtype, [batch, n, 35]), data.output(dtype, [batch, n, 35])),
          graph.triangularSolve(t.transpose(), 'upper', data.random(dtype, [n, 1]), data.output(dtype, [batch, n, 1])),
          graph.triangularSolve(t.transpose(), 'upper', own, own),
        ];
      },
    },
  ]),
);

const transforms = WIDE.flatMap((dtype) =>
  [12, 1, 2, 7, 64, 90, 97, 512, 2 * 3 * 67].map((length, index): ConformanceCase => ({
    name: `rfft and irfft ${dtype} of ${length}`,
    quick: index === 0,
    build(graph, data) {
      const [rows, modes, few] = [length < 100 ? 19 : 3, (length >> 1) + 1, Math.ceil(length / 6)];
      const turned = data.output(dtype, [2, few, 2, rows]).permute([2, 3, 1, 0]);
      return [
        graph.rfft(data.random(dtype, [rows, length]), { out: data.output(dtype, [rows, modes, 2]) }),
        graph.rfft(data.random(dtype, [2, length, rows]).transpose(), { scale: 0.25, out: turned }),
        graph.irfft(data.random(dtype, [rows, modes, 2]), length, { out: data.output(dtype, [rows, length]) }),
        graph.irfft(data.random(dtype, [few, 2, rows]).permute([2, 0, 1]), length, {
          scale: 3,
          out: data.output(dtype, [length, rows]).transpose(),
        }),
      ];
    },
  })),
);

const large: ConformanceCase[] = [
  {
    name: 'rfft of a row too long for shared memory',
    build: (graph, data) => [
      graph.rfft(data.random('float64', [2, 6000]), { out: data.output('float64', [2, 40, 2]) }),
    ],
  },
  ...(['float32', 'tf32', 'bfloat16'] as const).map((precision): ConformanceCase => ({
    name: `matmul as ${precision}, large enough for the widest tiles`,
    precision,
    build(graph, data) {
      const dtype = precision === 'bfloat16' ? precision : 'float32';
      const a = data.random(dtype, [36, 132]).transpose().broadcast([70, 132, 36]);
      const product = graph.matmul(a, data.random(dtype, [130, 36]).transpose());
      return [graph.copy(product.select(0, -1), data.output(dtype, [132, 130]))];
    },
  })),
];

export const LINEAR_CASES: ConformanceCase[] = [...products, ...factorisations, ...transforms, ...large];

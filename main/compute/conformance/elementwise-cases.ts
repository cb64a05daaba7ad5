import type { DType } from '../dtype';
import { FORMULAS, type ElementwiseName } from '../operations/elementwise';
import type { Tensor } from '../tensor';
import type { ConformanceCase } from './case';

export const FLOATS = ['float64', 'float32', 'bfloat16'] as const;

const NAMES = Object.keys(FORMULAS) as ElementwiseName[];
const SPECIAL = [0, 1, -1, Infinity, -Infinity, NaN, 30, -30, 200, -200];

const casesFor = (dtype: DType): ConformanceCase[] => [
  {
    name: `elementwise ${dtype}, strided and broadcast`,
    quick: true,
    build(graph, data) {
      const x = data.random(dtype, [7, 3, 5], 0.25, 3).permute([1, 2, 0]);
      const inputs = [x, data.random(dtype, [5, 1], 0.5, 2), data.random(dtype, [14]).slice(0, 1, 14, 2)];
      const out = (): Tensor => data.output(dtype, [3, 6, 15]).slice(1, 1).slice(2, 1, 15, 2);
      const mapped = NAMES.map((name) => graph.map(name, inputs.slice(0, FORMULAS[name].length), out()));
      return [...mapped, graph.affine(x, -2.5, 0.1, out()), graph.fill(out(), 0.3)];
    },
  },
  {
    name: `elementwise ${dtype}, contiguous and of odd length`,
    build(graph, data) {
      const inputs = [
        data.random(dtype, [2053], 0.01, 9),
        data.random(dtype, [2053], 1, 2),
        data.random(dtype, [2053]),
      ];
      return NAMES.map((name) => graph.map(name, inputs.slice(0, FORMULAS[name].length), data.output(dtype, [2053])));
    },
  },
  {
    name: `elementwise ${dtype}, zeros, infinities and NaN`,
    build(graph, data) {
      const n = SPECIAL.length;
      const x = data.values(dtype, [n], SPECIAL);
      const exact = ['max', 'min', 'less', 'equal'] as const;
      return [
        ...exact.map((name) => graph.map(name, [x, x.unsqueeze(1)], data.output(dtype, [n, n]))),
        ...(['sigmoid', 'exp'] as const).map((name) => graph.map(name, [x], data.output(dtype, [n]))),
        graph.map('select', [x, x, data.random(dtype, [])], data.output(dtype, [n])),
      ];
    },
  },
  {
    name: `elementwise ${dtype}, large, in place and overlapping`,
    build(graph, data) {
      const [x, square, line] = [[300, 132], [67, 67], [999]].map((shape) => data.random(dtype, shape));
      graph.fma(x, data.random(dtype, [132]), data.random(dtype, [300, 1]), x);
      graph.add(x.slice(1, 0, 64), x.slice(1, 64, 128), x.slice(1, 0, 64));
      graph.add(square, square.transpose(), square);
      graph.copy(line.slice(0, 0, -1), line.slice(0, 1));
      const turned = graph.copy(
        x.reshape([3, 100, 132]).permute([2, 0, 1]).slice(2, 1),
        data.output(dtype, [132, 3, 99]),
      );
      return [x, square, line, turned];
    },
  },
  {
    name: `randomNormal ${dtype}`,
    quick: dtype === 'float32',
    build: (graph, data) => [
      graph.randomNormal(data.output(dtype, [23, 9]).transpose(), data.values('int32', [2], [1234, -5]), 3),
    ],
  },
  ...[
    { shape: [5, 7, 3], dims: [0, 2] },
    { shape: [33, 129], dims: [1] },
    { shape: [1301, 37], dims: [0] },
    { shape: [3, 700, 5], dims: [1] },
    { shape: [70_001], dims: [0] },
    { shape: [2, 9001], dims: [1] },
    { shape: [4, 0], dims: [1] },
    { shape: [6], dims: [] },
  ].map(({ shape, dims }, index): ConformanceCase => ({
    name: `reductions ${dtype} [${shape.join(', ')}] over [${dims.join(', ')}]`,
    quick: index === 0,
    build(graph, data) {
      const x = data.random(dtype, shape, -1, 2);
      const out = (): Tensor => data.output(dtype, [...shape.filter((_, dim) => !dims.includes(dim)), 2]).select(-1, 1);
      return [graph.sum(x, dims, out()), graph.maximum(graph.add(x, -3), dims, out())];
    },
  })),
];

export const ELEMENTWISE_CASES: ConformanceCase[] = [
  ...FLOATS.flatMap(casesFor),
  ...(['float64', 'float32'] as const).map((wide): ConformanceCase => ({
    name: `conversions to and from ${wide}`,
    tolerance: 0,
    quick: true,
    build(graph, data) {
      const integers = data.values('int32', [3], [2 ** 31 - 1, -7, 2 ** 24 + 1]);
      const narrow = [wide, 'float32', 'bfloat16', 'int32'] as const;
      return [
        ...narrow.map((to) => graph.copy(data.random(wide, [41], -99, 99), data.output(to, [41]))),
        ...narrow.map((from) => graph.copy(data.random(from, [41], -99, 99), data.output(wide, [41]))),
        graph.copy(integers, data.output('int32', [3])),
        graph.fill(data.output('int32', [3]), 2 ** 24 + 1),
        graph.mul(data.random('bfloat16', [41]), data.random('float32', [41]), data.output(wide, [41])),
      ];
    },
  })),
  {
    name: 'reductions of bfloat16 into float32, and of NaN',
    tolerance: 2e-5,
    build: (graph, data) => [
      graph.sum(data.random('bfloat16', [5000, 3], 0, 1), [0], data.output('float32', [3])),
      graph.maximum(data.values('float32', [2, 3], [1, NaN, 3, 4, 5, 6]), [1], data.output('float32', [2])),
    ],
  },
];

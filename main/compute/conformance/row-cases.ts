import type { CaseData, ConformanceCase } from './case';
import { FLOATS } from './elementwise-cases';

function shuffled(data: CaseData, count: number): number[] {
  const keys = Array.from({ length: count }, () => data.next());
  return [...keys.keys()].sort((a, b) => keys[a] - keys[b]);
}

const SIZES = [
  { rows: 11, width: 5 },
  { rows: 301, width: 1 },
  { rows: 257, width: 128 },
  { rows: 9, width: 1100 },
];

export const ROW_CASES: ConformanceCase[] = SIZES.flatMap(({ rows, width }) => [
  ...[...FLOATS, 'int32' as const].map((dtype): ConformanceCase => ({
    name: `gather and scatter ${dtype} ${rows} × ${width}`,
    quick: rows === 11,
    tolerance: 0,
    build(graph, data) {
      const repeated = Array.from({ length: 2 * rows }, () => Math.floor(data.next() * rows));
      const picks = data.values('int32', [2 * rows], repeated).slice(0, 1, undefined, 2);
      const distinct = data.values('int32', [rows], shuffled(data, rows + 3).slice(0, rows));
      const [table, turned] = [data.random(dtype, [rows, width], -9, 9), data.random(dtype, [width, rows], -9, 9)];
      return [
        graph.gather(table, picks, data.output(dtype, [rows, width])),
        graph.gather(turned.transpose(), picks, data.output(dtype, [rows, width + 3]).slice(1, 1, -2)),
        graph.scatter(table, distinct, data.output(dtype, [rows + 3, width])),
        graph.scatter(table, distinct, data.output(dtype, [width, rows + 3]).transpose()),
      ];
    },
  })),
  ...FLOATS.map((dtype): ConformanceCase => ({
    name: `segmentSum ${dtype} ${rows} × ${width}`,
    quick: rows === 11,
    build(graph, data) {
      const segments = Math.ceil(rows / 3);
      const cuts = Array.from({ length: segments - 2 }, () => Math.floor(data.next() * rows)).sort((a, b) => a - b);
      const offsets = data.values('int32', [segments + 1], [0, 0, ...cuts, rows]);
      const order = data.values('int32', [rows], shuffled(data, rows));
      const [values, turned] = [data.random(dtype, [rows, width]), data.random(dtype, [width, rows]).transpose()];
      return [
        graph.segmentSum(values, offsets, { out: data.output(dtype, [segments, width]) }),
        graph.segmentSum(values, offsets, { order, out: data.output('float32', [segments, width]) }),
        graph.segmentSum(turned, offsets, { order, out: data.output(dtype, [width, segments]).transpose() }),
      ];
    },
  })),
]);

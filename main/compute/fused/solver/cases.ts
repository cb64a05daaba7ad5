import type { ConformanceCase } from '../../conformance/case';
import type { DType } from '../../dtype';
import { type Level, separatorCount } from './level';
import { LevelStack } from './stack';

interface Example {
  blocks: number;
  size: number;
  /** `first`, `last` and `stride` of each level below the top. */
  cuts: [number, number, number][];
  systems?: number;
  columns?: number;
  quick?: boolean;
}

// Between them: every kernel, empty and ragged chains, more chains than SIMD lanes, and sizes beside each tile's edge.
const EXAMPLES: Example[] = [
  { blocks: 14, size: 3, cuts: [[2, 11, 4]], quick: true },
  { blocks: 5, size: 9, cuts: [[1, 3, 2]], quick: true },
  { blocks: 1, size: 2, cuts: [] },
  { blocks: 37, size: 1, cuts: [[0, 36, 5]], systems: 3 },
  {
    blocks: 131,
    size: 4,
    cuts: [
      [2, 128, 3],
      [1, 41, 2],
      [0, 20, 7],
    ],
  },
  { blocks: 7, size: 5, cuts: [], systems: 19 },
  {
    blocks: 59,
    size: 8,
    cuts: [
      [1, 56, 3],
      [9, 9, 1],
    ],
    columns: 2,
  },
  { blocks: 12, size: 13, cuts: [[0, 11, 5]], columns: 19 },
  { blocks: 9, size: 16, cuts: [[4, 4, 1]], systems: 2 },
  { blocks: 8, size: 27, cuts: [[1, 5, 3]] },
  { blocks: 6, size: 32, cuts: [[0, 3, 3]], columns: 3 },
  { blocks: 7, size: 33, cuts: [[1, 4, 3]], systems: 2 },
  { blocks: 6, size: 70, cuts: [[0, 4, 3]], columns: 5 },
  { blocks: 7, size: 99, cuts: [[1, 5, 3]] },
];

function levelsOf({ blocks, cuts }: Example): Level[] {
  const levels = cuts.map(([first, last, stride]) => {
    const level = { blocks, first, last, stride };
    blocks = separatorCount(level);
    return level;
  });
  return [...levels, { blocks, first: blocks, last: blocks, stride: 1 }];
}

function caseOf(example: Example, dtype: DType, inverts: boolean): ConformanceCase {
  const { blocks, size, systems = 1, columns = 1, quick } = example;
  return {
    name: `${systems} × ${blocks} blocks of ${size}, ${inverts ? 'inverted' : `${columns} right-hand sides`}, ${dtype}`,
    quick,
    build(graph, data) {
      const values = new Float64Array(systems * blocks * size * size);
      for (let base = 0; base < values.length; base += size * size) {
        for (let i = 0; i < size; i++) {
          for (let j = 0; j < i; j++) values[base + i * size + j] = values[base + j * size + i] = data.next() - 0.5;
          values[base + i * size + i] = 4 * Math.sqrt(size) + data.next();
        }
      }
      const stack = new LevelStack(levelsOf(example), { systems, size, dtype, join: true, depth: 1 });
      stack.factors.splice(0, Infinity, ...stack.factors.map(({ shape }) => data.output(dtype, shape)));
      const diagonal = data.values(dtype, [systems, blocks, 1, size, size], values);
      stack.factor(graph, { diagonal, lower: data.random(dtype, [systems, blocks, size, size]) });
      if (inverts) {
        const [diagonal, lower] = [0, 1].map(() => data.output(dtype, [systems, blocks, size, size]));
        stack.invert(graph, { diagonal, lower });
        return [diagonal, lower];
      }
      const solution = data.output(dtype, [systems, blocks, size, columns]);
      stack.ascend(graph, data.random(dtype, [systems, blocks, 1, size, columns]), solution).descend();
      return [...stack.factors, solution];
    },
  };
}

const casesThat = (inverts: boolean): ConformanceCase[] =>
  EXAMPLES.flatMap((example) => [caseOf(example, 'float64', inverts), caseOf(example, 'float32', inverts)]);

/** Each case factors first, and then solves or inverts. */
export const [solverCases, inverseCases] = [casesThat(false), casesThat(true)];

import type { Device } from '../../compute/device';
import { median } from '../../compute/milliseconds';
import { type DenseArray, inMemory, requireMemory } from '../../formats/arrays';
import { UserError } from '../../support/errors';
import { Accuracy } from './accuracy';
import { BlockSolver, type SolverOptions } from './block-solver';
import type { BlockShape } from './matrix';
import { outline } from './report';
import { StoredBlocks } from './stored-blocks';

export interface SolverBenchmark {
  device: string;
  /** The longest chain of each level. */
  chains: number[];
  planMs: number;
  factorMs: number;
  solveMs: number;
  backwardError: number;
  /** What the device held beyond the dense blocks, the right-hand sides and the solution; and those blocks. */
  workingBytes: number;
  inputBytes: number;
}

const [MIN_REPEATS, MAX_REPEATS, TIMED_MS] = [7, 2000, 200];

/** Values in [-1, 1) from a xorshift generator. */
function uniform(count: number, seed: number): Float64Array {
  const values = new Float64Array(count);
  for (let index = 0, state = seed; index < count; index++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    values[index] = state / 2 ** 31;
  }
  return values;
}

/** Random dense blocks with 3n + 1 on the diagonal, which are positive definite and what the peers are given too. */
export function dominantBlocks({ systems, blocks, size }: BlockShape): Record<'diagonal' | 'lower', DenseArray> {
  requireMemory(16 * systems * blocks * size ** 2, 'The benchmark', 'Use fewer or smaller blocks.');
  const [diagonal, lower] = [blocks, blocks - 1].map((count) => ({
    shape: [systems, count, size, size],
    values: uniform(systems * count * size ** 2, 0x2545f491 + count),
  }));
  const { values } = diagonal;
  for (let base = 0; base < values.length; base += size * size) {
    for (let i = 0; i < size; i++) {
      for (let j = 0; j < i; j++) values[base + j * size + i] = values[base + i * size + j];
      values[base + i * size + i] = 3 * size + 1;
    }
  }
  return { diagonal, lower };
}

/** Medians after a warm-up. Each repeat factors afresh from the public layout, and then solves with that factor. */
export function benchmarkSolver(device: Device, shape: BlockShape, options: SolverOptions = {}): SolverBenchmark {
  const { columns = 1 } = options;
  const start = performance.now();
  const solver = new BlockSolver(device, shape, options);
  const programs = [solver.factorProgram, solver.solveProgram(columns)];
  const planMs = performance.now() - start;
  const { diagonal, lower } = dominantBlocks(shape);
  const matrix = new StoredBlocks(inMemory('diagonal', diagonal), inMemory('lower', lower));
  solver.load(matrix);
  solver.factor();
  const rhs = uniform(shape.systems * matrix.order * columns, 0x1b873593);
  solver.solve(rhs, columns);

  const times: number[][] = [[], []];
  const deadline = performance.now() + TIMED_MS;
  while (times[0].length < MIN_REPEATS || (times[0].length < MAX_REPEATS && performance.now() < deadline)) {
    programs.forEach((program, index) => times[index].push(...program.time(1)));
  }
  const { errors } = new Accuracy(matrix, solver).check(rhs, solver.solve(rhs, columns), columns);
  const backwardError = errors.reduce((worst, error) => Math.max(worst, error));
  if (Number.isNaN(backwardError))
    throw new UserError(`${device.info.name} gave no solution. "slipway doctor" checks it.`);
  const inputBytes = 2 * shape.systems * shape.blocks * shape.size ** 2 * (options.precision === 'float32' ? 4 : 8);
  const { shares, top } = outline(solver.hierarchy);
  return {
    device: device.info.name,
    chains: [...shares[0].levels, ...top].map(({ longestChain }) => longestChain),
    planMs,
    factorMs: median(times[0]),
    solveMs: median(times[1]),
    backwardError,
    workingBytes: solver.plannedBytes - inputBytes * (1 + columns / shape.size),
    inputBytes,
  };
}

import { type BlockMatrix, lengthOf, rowsOf } from './matrix';
import { largestOver, type Ranks, totals } from './ranks';

const MAX_ROUNDS = 4;
/** The gain in an estimate that is worth another round, and one that is more than rounding. */
const [WORTHWHILE, NOTICEABLE] = [1.1, 1.0001];

/** The signs of the last answer, and whether any differs from those before. */
interface Signs {
  values: Int8Array;
  changed: boolean;
}

/** The 1-norm of part of `y`, whose signs go to the same part of `signs`. */
function takeSigns(y: Float64Array, signs: Signs, start: number, end: number): number {
  const { values } = signs;
  let sum = 0;
  let changes = 0;
  for (let at = start; at < end; at++) {
    const sign = 1 - 2 * Number(y[at] < 0);
    sum += Math.abs(y[at]);
    changes |= sign ^ values[at];
    values[at] = sign;
  }
  signs.changed ||= changes !== 0;
  return sum;
}

function steepestOf(gradient: Float64Array, start: number, end: number): number {
  let steepest = start;
  for (let at = start, slope = 0; at < end; at++) {
    if (!(Math.abs(gradient[at]) > slope)) continue;
    slope = Math.abs(gradient[at]);
    steepest = at;
  }
  return steepest;
}

/** Values between −1 and 1 with no pattern, which depend only on the row, counted from `first`. */
function scatter(probe: Float64Array, start: number, end: number, first: number): void {
  for (let at = start, row = first + 1; at < end; at++, row++) {
    const mixed = Math.imul(row, 0x9e3779b1);
    probe[at] = Math.imul(mixed ^ (mixed >>> 15), 0x85ebca6b) / 2 ** 31;
  }
}

/**
 * Hager's and Higham's estimate of the 1-norm of a symmetric map, for all systems in step. `solve` applies the map in
 * place to `vector`, which has a value for each row of the share's blocks.
 */
export function inverseNorms(
  matrix: BlockMatrix,
  ranks: Ranks,
  vector: Float64Array,
  solve: () => unknown,
): Float64Array {
  const { systems, order, share } = matrix;
  const own = rowsOf(matrix, share);
  const [rows, pitch] = [lengthOf(own), vector.length / systems];
  const signs = { values: new Int8Array(vector.length), changed: false };
  const estimates = new Float64Array(systems);
  const eachSystem = (visit: (start: number, end: number) => number | void): Float64Array =>
    estimates.map((_, system) => visit(system * pitch, system * pitch + rows) ?? 0);

  /** Solves with a probe of this 1-norm. */
  const improves = (norm: number): boolean => {
    solve();
    signs.changed = false;
    const sums = eachSystem((start, end) => takeSigns(vector, signs, start, end) / norm);
    let improved = false;
    totals(ranks, sums).forEach((estimate, system) => {
      improved ||= estimate > WORTHWHILE * estimates[system];
      estimates[system] = Math.max(estimates[system], estimate);
    });
    return improved;
  };

  /** Turns the gradient into the unit vector of its steepest slope, and tells whether that is above the estimate. */
  const climbs = (): boolean => {
    const places = eachSystem((start, end) => steepestOf(vector, start, end));
    const slopes = ranks.gather(places.map((at) => Math.abs(vector[at])));
    let rises = false;
    vector.fill(0);
    places.forEach((at, system) => {
      const steepest = slopes.reduce((best, slope, rank) => (slope[system] > slopes[best][system] ? rank : best), 0);
      if (steepest === ranks.rank) vector[at] = 1;
      rises ||= slopes[steepest][system] > NOTICEABLE * estimates[system];
    });
    return rises;
  };

  /** The gradient is the answer to the signs. Tells whether they are new, and so whether it was computed. */
  const turns = (): boolean => {
    if (!largestOver(ranks, Number(signs.changed))) return false;
    vector.set(signs.values);
    solve();
    return true;
  };

  /** Goes from unit vector to unit vector while that pays. */
  const search = (): void => {
    let round = 1;
    while (improves(1) && round < MAX_ROUNDS && turns() && climbs()) round++;
  };

  eachSystem((start, end) => void signs.values.fill(1, start, end));
  vector.set(signs.values);
  improves(order);
  // If the signs are still all ones, the answer at hand is the gradient.
  turns();
  climbs();
  search();

  // Ones, and Higham's alternating signs too, are blind to two rows that nearly repeat each other. The answer to any
  // values within ±1 bounds the norm as a gradient does.
  vector.fill(0);
  eachSystem((start, end) => scatter(vector, start, end, own.start));
  solve();
  if (climbs()) search();
  return estimates;
}

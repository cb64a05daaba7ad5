import { type BlockMatrix, lengthOf, rowsOf } from './matrix';
import { type Ranks, totals } from './ranks';

const MAX_ROUNDS = 4;

/** The 1-norm of part of `y`, whose signs go to the same part of `signs`. */
function takeSigns(y: Float64Array, signs: Float64Array, start: number, end: number): number {
  let sum = 0;
  for (let at = start; at < end; at++) {
    sum += Math.abs(y[at]);
    signs[at] = 1 - 2 * Number(y[at] < 0);
  }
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

/** Hager's estimate of the 1-norm of the symmetric map `solve`, with Higham's last probe, for all systems in step. */
export function inverseNorms(
  matrix: BlockMatrix,
  ranks: Ranks,
  solve: (probe: Float64Array) => Float64Array,
): Float64Array {
  const { systems, order, share } = matrix;
  const own = rowsOf(matrix, share);
  const [rows, pitch] = [lengthOf(own), lengthOf(share) * matrix.size];
  const probe = new Float64Array(systems * pitch);
  const estimates = new Float64Array(systems);
  const eachSystem = (measure: (start: number, end: number) => number): Float64Array =>
    estimates.map((_, system) => measure(system * pitch, system * pitch + rows));

  /** Solves with a probe of this 1-norm, and leaves the answer's signs as the next probe. */
  const improves = (norm: number): boolean => {
    const y = solve(probe);
    const sums = eachSystem((start, end) => takeSigns(y, probe, start, end) / norm);
    let improved = false;
    totals(ranks, sums).forEach((estimate, system) => {
      improved ||= estimate > 1.1 * estimates[system];
      estimates[system] = Math.max(estimates[system], estimate);
    });
    return improved;
  };

  for (let start = 0; start < probe.length; start += pitch) probe.fill(1, start, start + rows);
  for (let round = 0; improves(round === 0 ? order : 1) && round < MAX_ROUNDS; round++) {
    const gradient = solve(probe);
    const places = eachSystem((start, end) => steepestOf(gradient, start, end));
    const slopes = ranks.gather(places.map((at) => Math.abs(gradient[at])));
    probe.fill(0);
    places.forEach((at, system) => {
      const steepest = slopes.reduce((best, slope, rank) => (slope[system] > slopes[best][system] ? rank : best), 0);
      if (steepest === ranks.rank) probe[at] = 1;
    });
  }
  for (let start = 0; start < probe.length; start += pitch) {
    for (let row = own.start; row < own.end; row++) {
      probe[start + row - own.start] = (row % 2 ? -1 : 1) * (1 + row / order);
    }
  }
  improves(1.5 * order - 0.5);
  return estimates;
}

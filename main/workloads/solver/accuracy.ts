import type { BlockSolver } from './block-solver';
import { type BlockMatrix, chunksOf } from './matrix';

const MAX_ESTIMATE_ROUNDS = 4;

/** The largest magnitude among `count` values that are `stride` apart. NaN wins. */
function largest(values: Float64Array, start: number, count: number, stride = 1): number {
  let most = 0;
  for (let index = 0; index < count; index++) most = Math.max(most, Math.abs(values[start + index * stride]));
  return most;
}

/** Judges a solver's answers against the matrix as it was given, in float64. Results are for each system. */
export class Accuracy {
  /** ‖A‖∞, which is also ‖A‖₁. */
  readonly norms: Float64Array;
  private readonly rows: number;

  constructor(
    private readonly matrix: BlockMatrix,
    private readonly solver: BlockSolver,
  ) {
    this.rows = matrix.blocks * matrix.size;
    this.norms = this.scaledNorms();
  }

  /** The residuals b − A x, and the normwise backward error ‖b − A x‖∞ / (‖A‖∞ ‖x‖∞ + ‖b‖∞) of the worst column. */
  check(rhs: Float64Array, x: Float64Array, columns: number): { residual: Float64Array; errors: Float64Array } {
    const residual = this.multiply(x, columns, false);
    for (let index = 0; index < rhs.length; index++) residual[index] = rhs[index] - residual[index];
    const errors = this.norms.map((norm, system) => {
      let worst = 0;
      for (let column = 0; column < columns; column++) {
        const start = system * this.rows * columns + column;
        const [r, solution, b] = [residual, x, rhs].map((values) => largest(values, start, this.rows, columns));
        worst = Math.max(worst, r === 0 ? 0 : r / (norm * solution + b));
      }
      return worst;
    });
    return { residual, errors };
  }

  /** An estimate from below of the 1-norm condition number. */
  condition(): Float64Array {
    return this.inverseNorms().map((inverse, system) => inverse * this.norms[system]);
  }

  /** The same once the diagonal is scaled to ones. This is what limits Cholesky's accuracy (van der Sluis). */
  scaledCondition(): Float64Array {
    const { matrix, solver, rows } = this;
    const own = new Float64Array(matrix.systems * rows);
    for (const chunk of solver.ranges.flatMap((range) => [...chunksOf(range, matrix.size)])) {
      const { diagonal } = matrix.read(chunk);
      for (let row = 0; row < diagonal.length / matrix.size; row++) {
        own[chunk.start * matrix.size + row] = Math.sqrt(diagonal[row * matrix.size + (row % matrix.size)]);
      }
    }
    const roots = solver.ranks.total(own);
    const norms = this.scaledNorms(roots);
    return this.inverseNorms(roots).map((inverse, system) => inverse * norms[system]);
  }

  private multiply(x: Float64Array, columns: number, absolute: boolean): Float64Array {
    const out = new Float64Array(x.length);
    for (const range of this.solver.ranges) this.matrix.multiply(range, { x, out, columns, absolute });
    return this.solver.ranks.total(out);
  }

  /** Of D⁻¹ A D⁻¹, where D holds `roots`. */
  private scaledNorms(roots?: Float64Array): Float64Array {
    const { systems } = this.matrix;
    const sums = this.multiply(
      roots?.map((root) => 1 / root) ?? new Float64Array(systems * this.rows).fill(1),
      1,
      true,
    );
    const scaled = roots ? sums.map((sum, index) => sum / roots[index]) : sums;
    return new Float64Array(systems).map((_, system) => largest(scaled, system * this.rows, this.rows));
  }

  /** Hager's estimate of ‖D A⁻¹ D‖₁, with Higham's last probe, for all systems in step. */
  private inverseNorms(roots?: Float64Array): Float64Array {
    const { systems, order } = this.matrix;
    const { rows } = this;
    const scale = (values: Float64Array): Float64Array =>
      roots ? values.map((value, at) => value * roots[at]) : values;
    const probe = new Float64Array(systems * rows);
    const estimates = new Float64Array(systems);
    /** Solves with a probe of this 1-norm, and leaves the answer's signs as the next probe. */
    const improves = (norm: number): boolean => {
      const y = scale(this.solver.solve(scale(probe)));
      let improved = false;
      for (let system = 0; system < systems; system++) {
        let sum = 0;
        for (let at = system * rows; at < system * rows + order; at++) {
          sum += Math.abs(y[at]);
          probe[at] = y[at] < 0 ? -1 : 1;
        }
        improved ||= sum / norm > 1.1 * estimates[system];
        estimates[system] = Math.max(estimates[system], sum / norm);
      }
      return improved;
    };

    for (let system = 0; system < systems; system++) probe.fill(1, system * rows, system * rows + order);
    for (let round = 0; improves(round === 0 ? order : 1) && round < MAX_ESTIMATE_ROUNDS; round++) {
      const gradient = scale(this.solver.solve(scale(probe)));
      probe.fill(0);
      for (let start = 0; start < probe.length; start += rows) {
        let steepest = start;
        for (let at = start; at < start + order; at++)
          if (Math.abs(gradient[at]) > Math.abs(gradient[steepest])) steepest = at;
        probe[steepest] = 1;
      }
    }
    for (let start = 0; start < probe.length; start += rows) {
      for (let row = 0; row < order; row++) probe[start + row] = (row % 2 ? -1 : 1) * (1 + row / order);
    }
    improves(1.5 * order - 0.5);
    return estimates;
  }
}

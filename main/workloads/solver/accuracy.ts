import type { BlockSolver } from './block-solver';
import { type BlockMatrix, chunksOf } from './matrix';

const MAX_ESTIMATE_ROUNDS = 4;

/** The largest magnitude in each column of each system. NaN wins. */
function largest(values: Float64Array, systems: number, columns = 1): Float64Array {
  const most = new Float64Array(systems * columns);
  const length = values.length / systems;
  for (let system = 0, at = 0; system < systems; system++) {
    for (const end = at + length; at < end;) {
      for (let slot = system * columns; slot < (system + 1) * columns; slot++) {
        const magnitude = Math.abs(values[at++]);
        if (!(magnitude <= most[slot])) most[slot] = Math.max(most[slot], magnitude);
      }
    }
  }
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
    const [r, solution, b] = [residual, x, rhs].map((values) => largest(values, this.matrix.systems, columns));
    const errors = this.norms.map((norm, system) => {
      let worst = 0;
      for (let at = system * columns; at < (system + 1) * columns; at++) {
        worst = Math.max(worst, r[at] === 0 ? 0 : r[at] / (norm * solution[at] + b[at]));
      }
      return worst;
    });
    return { residual, errors };
  }

  /** Estimates from below of the 1-norm condition number, and of ‖A⁻¹‖₁. */
  condition(): { conditions: Float64Array; inverseNorms: Float64Array } {
    const inverseNorms = this.inverseNorms();
    return { conditions: inverseNorms.map((inverse, system) => inverse * this.norms[system]), inverseNorms };
  }

  /** The condition once the diagonal is scaled to ones. This is what limits Cholesky's accuracy (van der Sluis). */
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
    return largest(roots ? sums.map((sum, index) => sum / roots[index]) : sums, systems);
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
          probe[at] = 1 - 2 * Number(y[at] < 0);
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
        for (let at = start, slope = 0; at < start + order; at++) {
          if (!(Math.abs(gradient[at]) > slope)) continue;
          slope = Math.abs(gradient[at]);
          steepest = at;
        }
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

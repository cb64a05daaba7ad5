import type { BlockSolver } from './block-solver';
import { inverseNorms } from './inverse-norm';
import { type BlockMatrix, chunksOf, lengthOf } from './matrix';
import { multiply } from './product';
import { totals } from './ranks';

/** The largest magnitude in each column of each system. NaN wins. */
function largest(values: Float64Array, systems: number, columns: number): Float64Array {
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

/**
 * Judges a solver's answers against the matrix as it was given, in float64. Vectors have the rows of this rank's share,
 * and results, which are for each system, are the same on all ranks.
 */
export class Accuracy {
  /** ‖A‖∞, which is also ‖A‖₁. */
  readonly norms: Float64Array;
  private readonly rows: number;

  constructor(
    private readonly matrix: BlockMatrix,
    private readonly solver: BlockSolver,
  ) {
    this.rows = lengthOf(matrix.share) * matrix.size;
    this.norms = this.scaledNorms();
  }

  /** The residuals b − A x, and the normwise backward error ‖b − A x‖∞ / (‖A‖∞ ‖x‖∞ + ‖b‖∞) of the worst column. */
  check(rhs: Float64Array, x: Float64Array, columns: number): { residual: Float64Array; errors: Float64Array } {
    const residual = multiply(this.matrix, this.solver, x, { columns, absolute: false });
    for (let index = 0; index < rhs.length; index++) residual[index] = rhs[index] - residual[index];
    const [r, solution, b] = [residual, x, rhs].map((values) => this.largest(values, columns));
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
    const inverses = inverseNorms(this.matrix, this.solver.ranks, (probe) => this.solver.solve(probe));
    return { conditions: inverses.map((inverse, system) => inverse * this.norms[system]), inverseNorms: inverses };
  }

  /** The condition once the diagonal is scaled to ones. This is what limits Cholesky's accuracy (van der Sluis). */
  scaledCondition(): Float64Array {
    const { matrix, solver, rows } = this;
    const { systems, size } = matrix;
    const roots = new Float64Array(systems * rows);
    for (const chunk of chunksOf(matrix, lengthOf(matrix.share))) {
      const { diagonal } = matrix.read(chunk);
      for (let row = 0; row < diagonal.length / size; row++) {
        roots[chunk.start * size + row] = Math.sqrt(diagonal[row * size + (row % size)]);
      }
    }
    const norms = this.scaledNorms(roots);
    const scale = (values: Float64Array): Float64Array => values.map((value, at) => value * roots[at]);
    const inverses = inverseNorms(matrix, solver.ranks, (probe) => scale(solver.solve(scale(probe))));
    return inverses.map((inverse, system) => inverse * norms[system]);
  }

  private largest(values: Float64Array, columns = 1): Float64Array {
    return totals(this.solver.ranks, largest(values, this.matrix.systems, columns), Math.max);
  }

  /** Of D⁻¹ A D⁻¹, where D holds `roots`. */
  private scaledNorms(roots?: Float64Array): Float64Array {
    const x = roots?.map((root) => 1 / root) ?? new Float64Array(this.matrix.systems * this.rows).fill(1);
    const sums = multiply(this.matrix, this.solver, x, { columns: 1, absolute: true });
    return this.largest(roots ? sums.map((sum, index) => sum / roots[index]) : sums);
  }
}

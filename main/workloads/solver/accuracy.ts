import type { BlockSolver } from './block-solver';
import { inverseNorms } from './inverse-norm';
import { type BlockMatrix, chunksOf, lengthOf, rowsOf } from './matrix';
import { multiply } from './product';
import { totals } from './ranks';

const CACHED_VALUES = 4096;

/** NaN wins. */
function largestOf(values: Float64Array, start: number, end: number, step: number, most: number): number {
  for (let at = start; at < end; at += step) {
    if (!(Math.abs(values[at]) <= most)) most = Math.max(most, Math.abs(values[at]));
  }
  return most;
}

/** The largest magnitude in each column of each system. */
function largest(values: Float64Array, systems: number, columns: number): Float64Array {
  const most = new Float64Array(systems * columns);
  const [length, chunk] = [values.length / systems, Math.ceil(CACHED_VALUES / columns) * columns];
  for (let system = 0, start = 0; system < systems; system++) {
    for (let end; start < (system + 1) * length; start = end) {
      end = Math.min((system + 1) * length, start + chunk);
      for (let column = 0, slot = system * columns; column < columns; column++, slot++) {
        most[slot] = largestOf(values, start + column, end, columns, most[slot]);
      }
    }
  }
  return most;
}

function subtractFrom(minuend: Float64Array, values: Float64Array): void {
  for (let at = 0; at < values.length; at++) values[at] = minuend[at] - values[at];
}

/** From the four norms. A denominator that overflowed would make any residual look like none. */
function backwardError(residual: number, matrix: number, x: number, b: number): number {
  const scale = matrix * x + b;
  if (scale === Infinity) return residual / matrix / (x + b / matrix);
  return residual === 0 ? 0 : residual / scale;
}

/**
 * Judges a solver's answers against the matrix as it was given, in float64. Vectors have the rows of this rank's share,
 * and results, which are for each system, are the same on all ranks.
 */
export class Accuracy {
  /** ‖A‖∞, which is also ‖A‖₁. */
  readonly norms: Float64Array;
  private readonly rows: number;
  private room = new Float64Array();

  constructor(
    private readonly matrix: BlockMatrix,
    private readonly solver: BlockSolver,
  ) {
    this.rows = lengthOf(matrix.share) * matrix.size;
    this.norms = this.scaledNorms();
  }

  /**
   * The residuals b − A x, which are good until the next call, and the normwise backward error
   * ‖b − A x‖∞ / (‖A‖∞ ‖x‖∞ + ‖b‖∞) of the worst column.
   */
  check(rhs: Float64Array, x: Float64Array, columns: number): { residual: Float64Array; errors: Float64Array } {
    const residual = multiply(this.matrix, this.solver, { x, out: this.vector(columns), columns, absolute: false });
    subtractFrom(rhs, residual);
    const [r, solution, b] = [residual, x, rhs].map((values) => this.largest(values, columns));
    const errors = this.norms.map((norm, system) => {
      let worst = 0;
      for (let at = system * columns; at < (system + 1) * columns; at++) {
        worst = Math.max(worst, backwardError(r[at], norm, solution[at], b[at]));
      }
      return worst;
    });
    return { residual, errors };
  }

  /** Estimates from below of the 1-norm condition number, and of ‖A⁻¹‖₁. */
  condition(): { conditions: Float64Array; inverseNorms: Float64Array } {
    const inverses = this.scaledInverseNorms();
    // JSON has no infinity.
    const conditions = inverses.map((inverse, system) => Math.min(Number.MAX_VALUE, inverse * this.norms[system]));
    return { conditions, inverseNorms: inverses };
  }

  /** The condition once the diagonal is scaled to ones. This is what limits Cholesky's accuracy (van der Sluis). */
  scaledCondition(): Float64Array {
    const { matrix, rows } = this;
    const { systems, size } = matrix;
    const roots = new Float64Array(systems * rows);
    for (const chunk of chunksOf(matrix, lengthOf(matrix.share))) {
      const { diagonal } = matrix.read(chunk);
      for (let row = 0; row < diagonal.length / size; row++) {
        roots[chunk.start * size + row] = Math.sqrt(diagonal[row * size + (row % size)]);
      }
    }
    const norms = this.scaledNorms(roots);
    return this.scaledInverseNorms(roots).map((inverse, system) => inverse * norms[system]);
  }

  /** One array serves all, since touching new memory costs more than a pass over it. */
  private vector(columns = 1): Float64Array {
    const length = this.matrix.systems * this.rows * columns;
    if (this.room.length < length) this.room = new Float64Array(length);
    return this.room.subarray(0, length);
  }

  private largest(values: Float64Array, columns = 1): Float64Array {
    return totals(this.solver.ranks, largest(values, this.matrix.systems, columns), Math.max);
  }

  /** Of D⁻¹ A D⁻¹, where D holds `roots`. */
  private scaledNorms(roots?: Float64Array): Float64Array {
    // The ones that pad the last block are no part of the matrix.
    const padding = this.rows - lengthOf(rowsOf(this.matrix, this.matrix.share));
    const vector = this.vector().fill(1);
    vector.fill(0, vector.length - padding);
    const scale = (): void => roots?.forEach((root, at) => (vector[at] /= root));
    scale();
    multiply(this.matrix, this.solver, { x: vector, out: vector, columns: 1, absolute: true });
    scale();
    return this.largest(vector);
  }

  /** Of its inverse. */
  private scaledInverseNorms(roots?: Float64Array): Float64Array {
    const vector = this.vector();
    const scale = (): void => roots?.forEach((root, at) => (vector[at] *= root));
    return inverseNorms(this.matrix, this.solver.ranks, vector, () => {
      scale();
      this.solver.solve(vector, 1, { into: vector });
      scale();
    });
  }
}

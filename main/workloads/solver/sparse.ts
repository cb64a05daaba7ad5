import type { CoordinateMatrix } from '../../formats/matrix-market';
import { UserError } from '../../support/errors';
import { nearlySymmetric } from './matrix';

/** A symmetric matrix as the non-zeros of its lower triangle, row by row, in no order within a row. */
export interface SparseMatrix {
  order: number;
  starts: Int32Array;
  column: Int32Array;
  value: Float64Array;
}

/** Turns counts at `starts[row + 1]` into where each row starts. */
export function accumulate(starts: Int32Array): void {
  for (let row = 1; row < starts.length; row++) starts[row] += starts[row - 1];
}

/** Sorts entries by the later of their two indices. Those from above the diagonal get the complement as column. */
function byLaterIndex(order: number, row: Int32Array, column: Int32Array, value: Float64Array): SparseMatrix {
  const starts = new Int32Array(order + 1);
  for (let k = 0; k < value.length; k++) starts[Math.max(row[k], column[k]) + 1]++;
  accumulate(starts);
  const next = starts.slice();
  const sorted = { order, starts, column: new Int32Array(value.length), value: new Float64Array(value.length) };
  for (let k = 0; k < value.length; k++) {
    const place = next[Math.max(row[k], column[k])]++;
    sorted.column[place] = row[k] >= column[k] ? column[k] : ~row[k];
    sorted.value[place] = value[k];
  }
  return sorted;
}

const [BELOW, ABOVE] = [1, 2];

/** Checks symmetry from the values, sums entries that repeat and drops zeros. `epsilon` is the stored type's. */
export function toSymmetric(matrix: CoordinateMatrix, source: string, epsilon?: number): SparseMatrix {
  const { rows: order, symmetry } = matrix;
  if (order !== matrix.columns || order === 0) {
    throw new UserError(`${source} is ${order} × ${matrix.columns}. Give a square matrix of at least one row.`);
  }
  if (symmetry === 'skew-symmetric') {
    const k = matrix.value.findIndex((entry) => entry !== 0);
    if (k >= 0) throw notSymmetric(source, matrix.row[k], matrix.column[k], matrix.value[k], -matrix.value[k]);
  }
  if (matrix.value.length < order) {
    const listed = new Set(matrix.row.filter((row, k) => row === matrix.column[k]));
    let missing = 0;
    while (listed.has(missing)) missing++;
    throw new UserError(
      `${source} is not positive definite: row ${missing + 1} of ${order} has no diagonal entry. Check the matrix.`,
    );
  }
  const sorted = byLaterIndex(order, matrix.row, matrix.column, matrix.value);
  const { starts, column, value } = sorted;
  const [below, above, diagonal] = [0, 1, 2].map(() => new Float64Array(order));
  const sides = new Uint8Array(order);
  let kept = 0;
  for (let i = 0; i < order; i++) {
    const start = starts[i];
    const end = starts[i + 1];
    starts[i] = kept;
    for (let k = start; k < end; k++) {
      const mirrored = column[k] < 0;
      const j = (column[k] = mirrored ? ~column[k] : column[k]);
      if (mirrored) above[j] += value[k];
      else below[j] += value[k];
      sides[j] |= mirrored ? ABOVE : BELOW;
    }
    diagonal[i] = below[i];
    for (let k = start; k < end; k++) {
      const j = column[k];
      if (sides[j] === 0) continue;
      let entry = below[j] + above[j];
      // A symmetric file that lists both triangles is read as a general one, and not as twice the matrix.
      if (j !== i && (symmetry === 'general' || sides[j] === BELOW + ABOVE)) {
        if (!nearlySymmetric(below[j], above[j], diagonal[i], diagonal[j], epsilon)) {
          throw notSymmetric(source, i, j, below[j], above[j]);
        }
        entry = below[j];
      }
      below[j] = above[j] = sides[j] = 0;
      if (entry === 0) continue;
      column[kept] = j;
      value[kept++] = entry;
    }
  }
  starts[order] = kept;
  return { order, starts, column: column.subarray(0, kept), value: value.subarray(0, kept) };
}

function notSymmetric(source: string, i: number, j: number, entry: number, mirror: number): UserError {
  return new UserError(
    `${source} is not symmetric: entry (${i + 1}, ${j + 1}) is ${entry}, ` +
      `but entry (${j + 1}, ${i + 1}) is ${mirror}. ` +
      'Give a symmetric matrix; a file with only one triangle needs "symmetric" in its banner.',
  );
}

/** The matrix whose row `position[i]` is this one's row i. */
export function permute({ order, starts, column, value }: SparseMatrix, position: Int32Array): SparseMatrix {
  const [later, earlier] = [new Int32Array(value.length), new Int32Array(value.length)];
  for (let i = 0; i < order; i++) {
    for (let k = starts[i]; k < starts[i + 1]; k++) {
      later[k] = Math.max(position[i], position[column[k]]);
      earlier[k] = Math.min(position[i], position[column[k]]);
    }
  }
  return byLaterIndex(order, later, earlier, value);
}

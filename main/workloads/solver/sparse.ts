import type { CoordinateMatrix, Entries } from '../../formats/entries';
import { UserError } from '../../support/errors';
import { type BlockRange, CHUNK_VALUES, lengthOf } from './matrix';
import { type Ranks, totals } from './ranks';
import { sortedTriangle, type Triangle } from './sorted-entries';
import { nearlySymmetric } from './symmetry';

/** Entries row by row, in no order within a row. */
interface SparseMatrix {
  order: number;
  starts: Int32Array;
  column: Int32Array;
  value: Float64Array;
}

/** Turns counts at `starts[row + 1]` into where each row starts. */
export function accumulate(starts: Int32Array): void {
  for (let row = 1; row < starts.length; row++) starts[row] += starts[row - 1];
}

export function notSymmetric(source: string, i: number, j: number, entry: number, mirror: number): UserError {
  return new UserError(
    `${source} is not symmetric: entry (${i + 1}, ${j + 1}) is ${entry}, ` +
      `but entry (${j + 1}, ${i + 1}) is ${mirror}. ` +
      'Give a symmetric matrix; a file with only one triangle needs "symmetric" in its banner.',
  );
}

/** Refuses what cannot be positive definite whatever its values, before anything is allocated for its rows. */
export function requireSquare(matrix: CoordinateMatrix, ranks: Ranks, source: string): void {
  const { rows, columns, symmetry, batches } = matrix;
  if (rows !== columns || rows === 0) {
    throw new UserError(`${source} is ${rows} × ${columns}. Give a square matrix of at least one row.`);
  }
  for (const { row, column, value } of symmetry === 'skew-symmetric' ? batches : []) {
    const k = value.findIndex((entry) => entry !== 0);
    if (k >= 0) throw notSymmetric(source, row[k], column[k], value[k], -value[k]);
  }
  const [count] = totals(ranks, [batches.reduce((sum, { value }) => sum + value.length, 0)]);
  if (count >= rows) return;
  const listed = new Uint8Array(count + 1);
  for (const { row, column } of batches) row.forEach((i, k) => (listed[i] |= Number(i === column[k])));
  const missing = totals(ranks, listed).indexOf(0);
  throw new UserError(
    `${source} is not positive definite: row ${missing + 1} of ${rows} has no diagonal entry. Check the matrix.`,
  );
}

function countRows({ row, column }: Entries, first: number, starts: Int32Array): void {
  for (let k = 0; k < row.length; k++) starts[Math.max(row[k], column[k]) - first + 1]++;
}

function placeRows({ row, column, value }: Entries, first: number, next: Int32Array, sorted: SparseMatrix): void {
  for (let k = 0; k < row.length; k++) {
    const i = row[k] - first;
    const j = column[k] - first;
    const place = next[Math.max(i, j)]++;
    sorted.column[place] = i >= j ? j : ~i;
    sorted.value[place] = value[k];
  }
}

/** Sorts entries by the later of their two indices. Those from above the diagonal get the complement as column. */
function byLaterIndex(batches: readonly Entries[], rows: BlockRange): SparseMatrix {
  const order = lengthOf(rows);
  const starts = new Int32Array(order + 1);
  for (const batch of batches) countRows(batch, rows.start, starts);
  accumulate(starts);
  const next = starts.slice();
  const sorted = { order, starts, column: new Int32Array(starts[order]), value: new Float64Array(starts[order]) };
  for (const batch of batches) placeRows(batch, rows.start, next, sorted);
  return sorted;
}

const [BELOW, ABOVE] = [1, 2];
const BATCH_ENTRIES = CHUNK_VALUES / 8;

export interface SymmetryCheck {
  /** Whether both triangles must be listed. */
  general: boolean;
  /** The stored type's. */
  epsilon?: number;
  refuse(row: number, column: number, below: number, above: number): never;
}

/**
 * The lower triangle of a square on `rows`, in batches of neighbouring rows or columns. Checks symmetry by the values,
 * and sums entries that repeat.
 */
export function lowerTriangle(
  batches: readonly Entries[],
  rows: BlockRange,
  check: SymmetryCheck,
): readonly Triangle[] {
  const sorted = sortedTriangle(batches, rows, check.general);
  if (sorted) return sorted;
  const { order, starts, column, value } = byLaterIndex(batches, rows);
  const { general, epsilon } = check;
  const [below, above, diagonal] = [0, 1, 2].map(() => new Float64Array(order));
  const sides = new Uint8Array(order);
  const row = new Int32Array(value.length);
  let kept = 0;
  for (let i = 0; i < order; i++) {
    const start = starts[i];
    const end = starts[i + 1];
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
      if (j !== i && (general || sides[j] === BELOW + ABOVE)) {
        if (!nearlySymmetric(below[j], above[j], diagonal[i], diagonal[j], epsilon)) {
          check.refuse(rows.start + i, rows.start + j, below[j], above[j]);
        }
        entry = below[j];
      }
      below[j] = above[j] = sides[j] = 0;
      if (entry === 0) continue;
      row[kept] = rows.start + i;
      column[kept] = rows.start + j;
      value[kept++] = entry;
    }
  }
  return Array.from({ length: Math.ceil(kept / BATCH_ENTRIES) }, (_, batch) => {
    const range = [batch * BATCH_ENTRIES, Math.min(kept, (batch + 1) * BATCH_ENTRIES)];
    return {
      row: row.subarray(...range),
      column: column.subarray(...range),
      value: value.subarray(...range),
      major: 'row',
    };
  });
}

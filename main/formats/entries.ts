import { formatCount } from '../support/units';
import { type Readers, requireShares } from './readers';

/** Entries of a sparse matrix, numbered from 0. All lie in `words`, in which they travel between threads and ranks. */
export interface Entries {
  words: Float64Array;
  row: Int32Array;
  column: Int32Array;
  value: Float64Array;
}

export const SYMMETRIES = ['general', 'symmetric', 'skew-symmetric'] as const;

/** Entries as a file lists them. Only a general matrix lists both of its triangles. */
export interface CoordinateMatrix {
  rows: number;
  columns: number;
  symmetry: (typeof SYMMETRIES)[number];
  /** Those that this process has read. */
  batches: Entries[];
}

export function entriesIn(words: Float64Array): Entries {
  const count = words.length / 2;
  const [row, column] = [8, 12].map((bytes) => new Int32Array(words.buffer, words.byteOffset + bytes * count, count));
  return { words, row, column, value: words.subarray(0, count) };
}

export const emptyEntries = (count: number): Entries => entriesIn(new Float64Array(2 * count));

/** As it is read, and once more when it is sorted. */
const BYTES_PER_ENTRY = 28;

/** Refuses a matrix if `readers` cannot hold their shares of its entries. */
export function requireEntries(count: number, readers: Readers, source: string): void {
  requireShares(
    readers,
    (BYTES_PER_ENTRY * count) / readers.size,
    `${source}, with ${formatCount(count, 'entry', 'entries')},`,
  );
}

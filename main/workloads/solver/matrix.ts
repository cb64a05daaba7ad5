/** S systems, each of N × N blocks of n × n. */
export interface BlockShape {
  systems: number;
  blocks: number;
  size: number;
}

/** The blocks from `start` up to `end`. */
export interface BlockRange {
  start: number;
  end: number;
}

/**
 * Symmetric block-tridiagonal matrices, in the solver's numbering. Rows from `order` up to N·n pad the last block with
 * the identity. Vectors are (system, N·n, columns), and zero in the padding. Ranges count through the systems of a
 * batch, as if they were one with no coupling between them.
 */
export interface BlockMatrix extends BlockShape {
  order: number;
  /** Row-major, and good until the next call. `lower` has the block below each one, or zeros at a system's end. */
  read(range: BlockRange): { diagonal: Float64Array; lower: Float64Array };
  /** Adds to `out` what the blocks in `range` contribute to A x, or to |A| x. */
  multiply(range: BlockRange, product: Product): void;
}

export interface Product {
  x: Float64Array;
  out: Float64Array;
  columns: number;
  absolute: boolean;
}

/** Applies an entry from below the diagonal, and its mirror image. */
export function addMirrored(value: number, row: number, column: number, product: Product): void {
  const { x, out, columns, absolute } = product;
  const entry = absolute ? Math.abs(value) : value;
  for (let i = row * columns, j = column * columns, end = i + columns; i < end; i++, j++) {
    out[i] += entry * x[j];
    out[j] += entry * x[i];
  }
}

export const CHUNK_VALUES = 1 << 16;

/** `range` in parts that fit a cache, so that no dense copy of a whole matrix is ever held. */
export function* chunksOf({ start, end }: BlockRange, size: number): Generator<BlockRange> {
  const step = Math.ceil(CHUNK_VALUES / size ** 2);
  for (let from = start; from < end; from += step) yield { start: from, end: Math.min(end, from + step) };
}

/** Files often hold a product such as HᵀRH, whose triangles were rounded apart. The lower one then counts. */
const SYMMETRY_ROUNDINGS = 256;

/** Judges a pair of entries against their two diagonal entries, and the precision that they were stored in. */
export function nearlySymmetric(
  below: number,
  above: number,
  own: number,
  other: number,
  epsilon = Number.EPSILON,
): boolean {
  return (
    Math.abs(below - above) <= SYMMETRY_ROUNDINGS * epsilon * Math.sqrt(Math.abs(own)) * Math.sqrt(Math.abs(other))
  );
}

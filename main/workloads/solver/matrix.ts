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

export const lengthOf = ({ start, end }: BlockRange): number => end - start;

/** The blocks of each system that fall to one of `parts` partitions or ranks. */
export function shareOf(blocks: number, parts: number, index: number): BlockRange {
  return { start: Math.floor((index * blocks) / parts), end: Math.floor(((index + 1) * blocks) / parts) };
}

/** The part whose share has `block`. */
export const ownerOf = (blocks: number, parts: number, block: number): number =>
  Math.floor(((block + 1) * parts - 1) / blocks);

/** Symmetric block-tridiagonal matrices, whose rows from `order` up to N·n pad the last block with the identity. */
export interface MatrixShape extends BlockShape {
  order: number;
}

/** The rows of a share, less the padding. */
export const rowsOf = ({ size, order }: MatrixShape, { start, end }: BlockRange): BlockRange => ({
  start: start * size,
  end: Math.min(order, end * size),
});

/**
 * What one process holds of the matrices, in the solver's numbering: its diagonal blocks, and the block below each.
 * Vectors are (system, the share's rows, columns), and zero in the padding.
 */
export interface BlockMatrix extends MatrixShape {
  share: BlockRange;
  /**
   * Row-major, and good until the next call. `range` counts the share's blocks, through all systems. `lower` has zeros
   * at a system's end.
   */
  read(range: BlockRange): { diagonal: Float64Array; lower: Float64Array };
  /** Adds the share's part of A x, or of |A| x, to `out`. Both vectors go on into the next block, if any. */
  multiply(product: Product): void;
}

export interface Product {
  x: Float64Array;
  out: Float64Array;
  columns: number;
  absolute: boolean;
}

export const CHUNK_VALUES = 1 << 16;

export function* rangesOf(count: number, step: number): Generator<BlockRange> {
  for (let start = 0; start < count; start += step) yield { start, end: Math.min(count, start + step) };
}

/** The blocks that a process holds, in parts that fit a cache, so that no dense copy of a whole matrix is ever held. */
export const chunksOf = ({ systems, size }: BlockShape, held: number): Iterable<BlockRange> =>
  rangesOf(systems * held, Math.ceil(CHUNK_VALUES / size ** 2));

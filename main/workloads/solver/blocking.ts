import { UserError } from '../../support/errors';
import { reverseCuthillMcKee } from './cuthill-mckee';
import { addMirrored, type BlockMatrix, type BlockRange, type Product } from './matrix';
import { permute, type SparseMatrix } from './sparse';

/** The first column that each row reaches, once row i has moved to `position[i]`. */
function reachOf({ order, starts, column }: SparseMatrix, position?: Int32Array): Int32Array {
  const reach = new Int32Array(order);
  for (let i = 0; i < order; i++) reach[i] = i;
  for (let i = 0; i < order; i++) {
    const row = position ? position[i] : i;
    for (let k = starts[i], end = starts[i + 1]; k < end; k++) {
      const other = position ? position[column[k]] : column[k];
      if (other < reach[row]) reach[row] = other;
      else if (row < reach[other]) reach[other] = row;
    }
  }
  return reach;
}

const skipsBlock = (reach: Int32Array, row: number, size: number): boolean =>
  Math.floor(row / size) - Math.floor(reach[row] / size) > 1;

/** The smallest size that fits lies between half the half bandwidth and all of it. */
function smallestBlock(reach: Int32Array): number {
  // With each row reaching as far as any later one, only the first row of each block needs a look.
  const bound = reach.slice();
  let bandwidth = 0;
  for (let row = reach.length - 1; row >= 0; row--) {
    if (row + 1 < reach.length) bound[row] = Math.min(bound[row], bound[row + 1]);
    bandwidth = Math.max(bandwidth, row - reach[row]);
  }
  for (let size = Math.floor(bandwidth / 2) + 1; ; size++) {
    let row = 2 * size;
    while (row < reach.length && !skipsBlock(bound, row, size)) row += size;
    if (row >= reach.length) return size;
  }
}

/** A band that is nearly full cannot be made narrower. */
const worthReordering = ({ order, value }: SparseMatrix, size: number): boolean =>
  size > 1 && value.length < 0.9 * size * order;

export interface Blocking {
  size: number;
  /** The solver's row for each of the user's, if they differ. */
  position?: Int32Array;
}

export function chooseBlocks(matrix: SparseMatrix, options: { blockSize?: number; reorder: boolean }): Blocking {
  const reach = reachOf(matrix);
  if (options.blockSize !== undefined) {
    const size = Math.min(options.blockSize, matrix.order);
    const row = reach.findIndex((_, index) => skipsBlock(reach, index, size));
    if (row < 0) return { size };
    throw new UserError(
      `Entry (${row + 1}, ${reach[row] + 1}) lies outside the three block diagonals of size ${size}. ` +
        `The smallest size that fits is ${smallestBlock(reach)}; leave the block size out to have it found.`,
    );
  }
  const size = smallestBlock(reach);
  if (!options.reorder || !worthReordering(matrix, size)) return { size };
  const position = reverseCuthillMcKee(matrix);
  const reordered = smallestBlock(reachOf(matrix, position));
  return reordered < size ? { size: reordered, position } : { size };
}

/** Stays sparse, and makes dense blocks only as they are asked for. */
export class SparseBlocks implements BlockMatrix {
  readonly systems = 1;
  readonly order: number;
  readonly size: number;
  readonly blocks: number;
  private readonly entries: SparseMatrix;
  private buffer = new Float64Array();

  constructor(matrix: SparseMatrix, { size, position }: Blocking) {
    this.entries = position ? permute(matrix, position) : matrix;
    this.order = matrix.order;
    this.size = size;
    this.blocks = Math.ceil(matrix.order / size);
  }

  read({ start, end }: BlockRange): { diagonal: Float64Array; lower: Float64Array } {
    const { order, size } = this;
    const { starts, column, value } = this.entries;
    const count = (end - start) * size * size;
    if (this.buffer.length < 2 * count) this.buffer = new Float64Array(2 * count);
    this.buffer.fill(0, 0, 2 * count);
    const [diagonal, lower] = [0, count].map((from) => this.buffer.subarray(from, from + count));
    const base = start * size;
    for (let i = order; i < end * size; i++) diagonal[(i - base) * size + (i % size)] = 1;
    for (let i = base; i < Math.min(order, (end + 1) * size); i++) {
      const corner = i - (i % size);
      for (let k = starts[i]; k < starts[i + 1]; k++) {
        const j = column[k];
        if (j < base || j >= end * size) continue;
        if (j < corner) lower[(i - size - base) * size + j - corner + size] = value[k];
        else diagonal[(i - base) * size + j - corner] = diagonal[(j - base) * size + i - corner] = value[k];
      }
    }
    return { diagonal, lower };
  }

  multiply({ start, end }: BlockRange, product: Product): void {
    const { starts, column, value } = this.entries;
    const { x, out, columns, absolute } = product;
    for (let i = start * this.size, last = Math.min(this.order, end * this.size); i < last; i++) {
      for (let k = starts[i], stop = starts[i + 1]; k < stop; k++) {
        if (column[k] !== i) {
          addMirrored(value[k], i, column[k], product);
          continue;
        }
        const pivot = absolute ? Math.abs(value[k]) : value[k];
        for (let c = i * columns; c < (i + 1) * columns; c++) out[c] += pivot * x[c];
      }
    }
  }
}

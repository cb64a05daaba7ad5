import type { CoordinateMatrix, Entries } from '../../formats/entries';
import type { Blocking } from './blocking';
import { type BlockMatrix, type BlockRange, ownerOf, type Product, rowsOf } from './matrix';
import { ownShare, type Ranks } from './ranks';
import { route } from './routing';
import type { Triangle } from './sorted-entries';
import { lowerTriangle, notSymmetric } from './sparse';

/** Each entry stays on its side of the diagonal, since it is the user's lower one that counts. */
function moveEntries({ row, column }: Entries, position: Int32Array): void {
  for (let k = 0; k < row.length; k++) {
    const [i, j] = [position[row[k]], position[column[k]]];
    const crosses = row[k] >= column[k] !== i >= j;
    row[k] = crosses ? j : i;
    column[k] = crosses ? i : j;
  }
}

/**
 * Gives this process its share of `matrix`, whose entries it uses up. `source` names the matrix in messages, and
 * `epsilon` is the stored type's.
 */
export function shareEntries(
  matrix: CoordinateMatrix,
  { size, position }: Blocking,
  ranks: Ranks,
  { source, epsilon }: { source: string; epsilon?: number },
): SparseBlocks {
  const { rows: order, batches } = matrix;
  const blocks = Math.ceil(order / size);
  const share = ownShare({ blocks, size }, ranks);
  if (position) for (const batch of batches) moveEntries(batch, position);

  // A rank also gets the diagonal block after its share, by which it judges the symmetry of the coupling to it.
  const blockOf = (row: number): number => (row / size) | 0;
  const ownerAt = (block: number): number => ownerOf(blocks, ranks.size, block);
  const own = route(batches, ranks, [
    (i, j) => (Math.abs(blockOf(i) - blockOf(j)) > 1 ? -1 : ownerAt(blockOf(Math.min(i, j)))),
    (i, j) => {
      const block = blockOf(i);
      return block === blockOf(j) && ownerAt(block - 1) < ownerAt(block) ? ownerAt(block - 1) : -1;
    },
  ]);
  const rows = { start: share.start * size, end: Math.min(order, (share.end + 1) * size) };
  const entries = lowerTriangle(own, rows, {
    general: matrix.symmetry === 'general',
    epsilon,
    refuse(row, column, below, above) {
      const [i, j] = [row, column].map((index) => position?.indexOf(index) ?? index);
      throw notSymmetric(source, Math.max(i, j), Math.min(i, j), below, above);
    },
  });
  return new SparseBlocks(entries, order, size, share);
}

function columnsOf({ column, major }: Triangle): BlockRange {
  const ends = major === 'column' ? Int32Array.of(column[0], column[column.length - 1]) : column;
  let start = ends[0];
  let last = ends[0];
  for (let k = 1; k < ends.length; k++) {
    if (ends[k] < start) start = ends[k];
    if (ends[k] > last) last = ends[k];
  }
  return { start, end: last + 1 };
}

type Blocks = ReturnType<BlockMatrix['read']>;

/** Puts the entries that lie in `columns` into the blocks of those columns. */
function spread({ row, column, value }: Triangle, { start, end }: BlockRange, size: number, blocks: Blocks): void {
  const { diagonal, lower } = blocks;
  for (let k = 0, corner = 0; k < value.length; k++) {
    if (column[k] < start || column[k] >= end || value[k] === 0) continue;
    const i = row[k] - start;
    const j = column[k] - start;
    if (j < corner || j >= corner + size) corner = j - (j % size);
    if (i >= corner + size) lower[(i - size) * size + j - corner] = value[k];
    else diagonal[i * size + j - corner] = diagonal[j * size + i - corner] = value[k];
  }
}

/** Applies the entries that lie in `own` columns, and their mirror images, to vectors that start where those do. */
function apply({ row, column, value, major }: Triangle, own: BlockRange, product: Product): void {
  const { x, out, columns, absolute } = product;
  const { start, end } = own;
  const [lines, others] = major === 'row' ? [row, column] : [column, row];
  for (let first = 0, next = 0; first < value.length; first = next) {
    const line = lines[first];
    for (let c = 0, here = (line - start) * columns; c < columns; c++, here++) {
      const mirrored = x[here];
      let sum = 0;
      for (next = first; next < value.length && lines[next] === line; next++) {
        if (column[next] >= end) continue;
        const entry = absolute ? Math.abs(value[next]) : value[next];
        const there = (others[next] - start) * columns + c;
        sum += entry * x[there];
        if (there !== here) out[there] += entry * mirrored;
      }
      out[here] += sum;
    }
  }
}

/** Stays sparse, and makes dense blocks only as they are asked for. */
class SparseBlocks implements BlockMatrix {
  readonly systems = 1;
  readonly blocks: number;
  private readonly spans: BlockRange[];
  private buffer = new Float64Array();

  constructor(
    private readonly batches: readonly Triangle[],
    readonly order: number,
    readonly size: number,
    readonly share: BlockRange,
  ) {
    this.blocks = Math.ceil(order / size);
    this.spans = batches.map(columnsOf);
  }

  read(range: BlockRange): Blocks {
    const { order, size, share } = this;
    const [start, end] = [range.start, range.end].map((block) => (share.start + block) * size);
    const count = (end - start) * size;
    if (this.buffer.length < 2 * count) this.buffer = new Float64Array(2 * count);
    this.buffer.fill(0, 0, 2 * count);
    const blocks = { diagonal: this.buffer.subarray(0, count), lower: this.buffer.subarray(count, 2 * count) };
    for (let i = order; i < end; i++) blocks.diagonal[(i - start) * size + (i % size)] = 1;
    this.spans.forEach((span, index) => {
      if (span.start < end && span.end > start) spread(this.batches[index], { start, end }, size, blocks);
    });
    return blocks;
  }

  multiply(product: Product): void {
    for (const batch of this.batches) apply(batch, rowsOf(this, this.share), product);
  }
}

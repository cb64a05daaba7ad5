import type { CoordinateMatrix, Entries } from '../../formats/entries';
import type { Blocking } from './blocking';
import { type BlockMatrix, type BlockRange, lengthOf, ownerOf, type Product } from './matrix';
import { ownShare, type Ranks } from './ranks';
import { route } from './routing';
import { notSymmetric, type SparseMatrix, toSymmetric } from './sparse';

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
  const share = ownShare(blocks, ranks);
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
  const entries = toSymmetric(own, rows, {
    general: matrix.symmetry === 'general',
    epsilon,
    refuse(row, column, below, above) {
      const [i, j] = [row, column].map((index) => position?.indexOf(index) ?? index);
      throw notSymmetric(source, Math.max(i, j), Math.min(i, j), below, above);
    },
  });
  return new SparseBlocks(entries, order, size, share);
}

/** Stays sparse, and makes dense blocks only as they are asked for. */
class SparseBlocks implements BlockMatrix {
  readonly systems = 1;
  readonly blocks: number;
  private buffer = new Float64Array();

  constructor(
    private readonly entries: SparseMatrix,
    readonly order: number,
    readonly size: number,
    readonly share: BlockRange,
  ) {
    this.blocks = Math.ceil(order / size);
  }

  read({ start, end }: BlockRange): { diagonal: Float64Array; lower: Float64Array } {
    const { size } = this;
    const { order, starts, column, value } = this.entries;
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

  multiply({ x, out, columns, absolute }: Product): void {
    const { order, starts, column, value } = this.entries;
    const held = lengthOf(this.share) * this.size;
    for (let i = 0; i < order; i++) {
      for (let c = 0, row = i * columns; c < columns; c++, row++) {
        const own = x[row];
        let sum = 0;
        for (let k = starts[i], end = starts[i + 1]; k < end; k++) {
          if (column[k] >= held) continue;
          const entry = absolute ? Math.abs(value[k]) : value[k];
          const mirror = column[k] * columns + c;
          sum += entry * x[mirror];
          if (mirror !== row) out[mirror] += entry * own;
        }
        out[row] += sum;
      }
    }
  }
}

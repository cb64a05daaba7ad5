import { type ArraySource, formatIndex, formatShape, readFinite, type StoredArray } from '../../formats/arrays';
import { PIECE_VALUES } from '../../formats/stored-array';
import { UserError } from '../../support/errors';
import { type BlockMatrix, type BlockRange, CHUNK_VALUES, chunksOf, lengthOf, type Product } from './matrix';
import { ownShare, type Ranks } from './ranks';
import { isSymmetric, mirrorLower } from './symmetry';

/** This process's share of `diagonal` (N, n, n) and `lower` (N − 1, n, n), perhaps after an axis of systems. */
export async function openBlocks(diagonal: StoredArray, lower: StoredArray, ranks: Ranks): Promise<StoredBlocks> {
  const { shape } = diagonal;
  if (shape.length < 3 || shape.length > 4 || shape.at(-1) !== shape.at(-2) || shape.includes(0)) {
    throw new UserError(
      `${diagonal.name} has shape ${formatShape(shape)}. Give diagonal blocks as (N, n, n) or (systems, N, n, n).`,
    );
  }
  const axis = shape.length - 3;
  const blocks = shape[axis];
  const expected = formatShape(shape.with(axis, blocks - 1));
  if (formatShape(lower.shape) !== expected) {
    throw new UserError(
      `${lower.name} has shape ${formatShape(lower.shape)}, ` +
        `but diagonal blocks of ${formatShape(shape)} need ${expected}.`,
    );
  }
  const { start, end } = ownShare({ blocks, size: shape[axis + 1] }, ranks);
  const slices = [diagonal.slice(axis, start, end), lower.slice(axis, start, Math.min(end, blocks - 1))] as const;
  return new StoredBlocks(...(await Promise.all(slices)), blocks);
}

/** Dense blocks, which reading checks. */
export class StoredBlocks implements BlockMatrix {
  readonly systems: number;
  readonly size: number;
  readonly order: number;
  readonly share: BlockRange;
  private readonly scratch: Buffer[];
  private symmetric = new Float64Array();

  constructor(
    private readonly diagonal: ArraySource,
    private readonly lower: ArraySource,
    readonly blocks = diagonal.shape[diagonal.shape.length - 3],
  ) {
    const [systems, held, size] = [1, ...diagonal.shape].slice(-4);
    const start = diagonal.origin?.start ?? 0;
    [this.systems, this.size, this.order, this.share] = [systems, size, blocks * size, { start, end: start + held }];
    const chunkValues = Math.min(CHUNK_VALUES + size ** 2, PIECE_VALUES);
    this.scratch = [0, 1].map(() => Buffer.allocUnsafeSlow(8 * chunkValues));
  }

  read(range: BlockRange): { diagonal: Float64Array; lower: Float64Array } {
    const { diagonal, lower } = this.fetch(range, readFinite);
    return { diagonal: this.symmetrize(diagonal, range.start * this.size ** 2), lower };
  }

  multiply(product: Product): void {
    const { size, share } = this;
    const [held, continued] = [lengthOf(share), share.end < this.blocks];
    for (const chunk of chunksOf(this, held)) {
      const { diagonal, lower } = this.fetch(chunk, (array, ...part) => array.read(...part));
      for (let block = chunk.start, at = 0; block < chunk.end; block++, at += size * size) {
        const corner = (continued ? block + Math.floor(block / held) : block) * size;
        addBlock(diagonal, at, size, corner, corner, product);
        if (continued || (block + 1) % held !== 0) addBlock(lower, at, size, corner + size, corner, product);
      }
    }
  }

  private fetch({ start, end }: BlockRange, read: typeof readFinite): { diagonal: Float64Array; lower: Float64Array } {
    const held = lengthOf(this.share);
    const area = this.size ** 2;
    // A system's last block has none below it.
    const missing = Number(this.share.end === this.blocks);
    const storedAt = (block: number): number => (block - missing * Math.floor(block / held)) * area;
    const diagonal = read(this.diagonal, start * area, (end - start) * area, this.scratch[0]);
    const stored = read(this.lower, storedAt(start), storedAt(end) - storedAt(start), this.scratch[1]);
    if (stored.length === diagonal.length) return { diagonal, lower: stored };
    const lower = new Float64Array(diagonal.length);
    for (let from = start, to; from < end; from = to) {
      to = Math.min(end, from - (from % held) + held);
      lower.set(
        stored.subarray(storedAt(from) - storedAt(start), storedAt(to) - storedAt(start)),
        (from - start) * area,
      );
    }
    return { diagonal, lower };
  }

  /** What was read must not be changed, so blocks whose triangles differ are copied. */
  private symmetrize(blocks: Float64Array, first: number): Float64Array {
    if (isSymmetric(blocks, this.size)) return blocks;
    if (this.symmetric.length < blocks.length) this.symmetric = new Float64Array(blocks.length);
    const copy = this.symmetric.subarray(0, blocks.length);
    copy.set(blocks);
    const stray = mirrorLower(copy, this.size, this.diagonal.epsilon);
    if (!stray) return copy;
    const [below, above] = stray.map((at) => `${formatIndex(this.diagonal, first + at)} is ${blocks[at]}`);
    throw new UserError(`${this.diagonal.name} is not symmetric: ${below}, but ${above}. Give symmetric blocks.`);
  }
}

/** Applies what the block at row `top` and column `left` has on and below the diagonal, and its mirror image. */
function addBlock(entries: Float64Array, at: number, size: number, top: number, left: number, product: Product): void {
  const { x, out, columns, absolute } = product;
  for (let c = 0; c < columns; c++) {
    for (let i = 0, row = top * columns + c; i < size; i++, row += columns) {
      const own = x[row];
      const end = at + i * size + (top === left ? i : size);
      let sum = top !== left ? 0 : own * (absolute ? Math.abs(entries[end]) : entries[end]);
      for (let k = at + i * size, mirror = left * columns + c; k < end; k++, mirror += columns) {
        const entry = absolute ? Math.abs(entries[k]) : entries[k];
        sum += entry * x[mirror];
        out[mirror] += entry * own;
      }
      out[row] += sum;
    }
  }
}

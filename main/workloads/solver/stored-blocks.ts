import { type ArraySource, formatShape } from '../../formats/arrays';
import { UserError } from '../../support/errors';
import {
  addMirrored,
  type BlockMatrix,
  type BlockRange,
  CHUNK_VALUES,
  chunksOf,
  nearlySymmetric,
  type Product,
} from './matrix';

/** An element's indices as NumPy writes them, counted from 0. */
export function formatIndex(shape: readonly number[], flat: number): string {
  const indices = shape.map(() => 0);
  for (let axis = shape.length - 1; axis >= 0; flat = Math.floor(flat / shape[axis--]))
    indices[axis] = flat % shape[axis];
  return `[${indices.join(', ')}]`;
}

export function readFinite(array: ArraySource, start: number, count: number, scratch?: Buffer): Float64Array {
  const values = array.read(start, count, scratch);
  for (let index = 0; index < count; index++) {
    if (Number.isFinite(values[index])) continue;
    const place = formatIndex(array.shape, start + index);
    throw new UserError(`${array.name} has ${values[index]} at ${place}. Give finite values.`);
  }
  return values;
}

/** `diagonal` (N, n, n) and `lower` (N − 1, n, n), perhaps after an axis of systems. Reading checks them. */
export class StoredBlocks implements BlockMatrix {
  readonly systems: number;
  readonly blocks: number;
  readonly size: number;
  readonly order: number;
  readonly batched: boolean;
  private readonly scratch: Buffer[];

  constructor(
    private readonly diagonal: ArraySource,
    private readonly lower: ArraySource,
  ) {
    const { shape } = diagonal;
    if (shape.length < 3 || shape.length > 4 || shape.at(-1) !== shape.at(-2) || shape.includes(0)) {
      throw new UserError(
        `${diagonal.name} has shape ${formatShape(shape)}. Give diagonal blocks as (N, n, n) or (systems, N, n, n).`,
      );
    }
    this.batched = shape.length === 4;
    [this.systems, this.blocks, this.size] = this.batched ? shape : [1, ...shape];
    this.order = this.blocks * this.size;
    const chunkValues = Math.min(CHUNK_VALUES + this.size ** 2, 16 * CHUNK_VALUES);
    this.scratch = [0, 1].map(() => Buffer.allocUnsafeSlow(8 * chunkValues));
    const expected = formatShape(shape.with(-3, this.blocks - 1));
    if (formatShape(lower.shape) !== expected) {
      throw new UserError(
        `${lower.name} has shape ${formatShape(lower.shape)}, ` +
          `but diagonal blocks of ${formatShape(shape)} need ${expected}.`,
      );
    }
  }

  read(range: BlockRange): { diagonal: Float64Array; lower: Float64Array } {
    const { diagonal, lower } = this.fetch(range, readFinite);
    return { diagonal: this.symmetrize(diagonal, range.start * this.size ** 2), lower };
  }

  multiply(range: BlockRange, product: Product): void {
    const { size, blocks } = this;
    const { x, out, columns, absolute } = product;
    const addRow = columns === 1 ? addRowToVector : addRowToColumns;
    for (const chunk of chunksOf(range, size)) {
      const { diagonal, lower } = this.fetch(chunk, (array, ...part) => array.read(...part));
      for (let block = chunk.start, at = 0; block < chunk.end; block++) {
        const corner = block * size;
        const coupled = (block + 1) % blocks !== 0;
        for (let i = 0; i < size; i++, at += size) {
          const pivot = absolute ? Math.abs(diagonal[at + i]) : diagonal[at + i];
          for (let c = (corner + i) * columns; c < (corner + i + 1) * columns; c++) out[c] += pivot * x[c];
          addRow(diagonal, at, i, corner + i, corner, product);
          if (coupled) addRow(lower, at, size, corner + size + i, corner, product);
        }
      }
    }
  }

  private fetch({ start, end }: BlockRange, read: typeof readFinite): { diagonal: Float64Array; lower: Float64Array } {
    const { blocks } = this;
    const area = this.size ** 2;
    // Each system stores one lower block fewer than it has diagonal ones.
    const storedAt = (block: number): number => (block - Math.floor(block / blocks)) * area;
    const diagonal = read(this.diagonal, start * area, (end - start) * area, this.scratch[0]);
    const stored = read(this.lower, storedAt(start), storedAt(end) - storedAt(start), this.scratch[1]);
    if (stored.length === diagonal.length) return { diagonal, lower: stored };
    const lower = new Float64Array(diagonal.length);
    for (let from = start, to; from < end; from = to) {
      to = Math.min(end, from - (from % blocks) + blocks);
      lower.set(
        stored.subarray(storedAt(from) - storedAt(start), storedAt(to) - storedAt(start)),
        (from - start) * area,
      );
    }
    return { diagonal, lower };
  }

  private symmetrize(blocks: Float64Array, first: number): Float64Array {
    const { size } = this;
    let result = blocks;
    for (let base = 0; base < blocks.length; base += size * size) {
      for (let i = 1; i < size; i++) {
        for (let j = 0; j < i; j++) {
          const below = base + i * size + j;
          const above = base + j * size + i;
          if (blocks[below] === blocks[above]) continue;
          const [own, other] = [blocks[base + i * (size + 1)], blocks[base + j * (size + 1)]];
          if (!nearlySymmetric(blocks[below], blocks[above], own, other, this.diagonal.epsilon)) {
            const { name, shape } = this.diagonal;
            const entry = (at: number): string => `${formatIndex(shape, first + at)} is ${blocks[at]}`;
            throw new UserError(
              `${name} is not symmetric: ${entry(below)}, but ${entry(above)}. Give symmetric blocks.`,
            );
          }
          if (result === blocks) result = blocks.slice();
          result[above] = blocks[below];
        }
      }
    }
    return result;
  }
}

/** Applies `count` entries of the matrix's row `row`, from column `corner` on, and their mirror images. */
type RowProduct = (entries: Float64Array, at: number, count: number, row: number, corner: number, to: Product) => void;

const addRowToVector: RowProduct = (entries, at, count, row, corner, { x, out, absolute }) => {
  const own = x[row];
  let sum = 0;
  for (let j = 0; j < count; j++) {
    const entry = absolute ? Math.abs(entries[at + j]) : entries[at + j];
    sum += entry * x[corner + j];
    out[corner + j] += entry * own;
  }
  out[row] += sum;
};

const addRowToColumns: RowProduct = (entries, at, count, row, corner, product) => {
  for (let j = 0; j < count; j++) addMirrored(entries[at + j], row, corner + j, product);
};

import { requireMemory } from '../../formats/arrays';
import type { CoordinateMatrix, Entries } from '../../formats/entries';
import { UserError } from '../../support/errors';
import { reverseCuthillMcKee } from './cuthill-mckee';
import { CHUNK_VALUES } from './matrix';
import { largestOver, type Ranks, send, totals } from './ranks';

export interface Blocking {
  size: number;
  /** The solver's row for each of the user's, if they differ. */
  position?: Int32Array;
}

/** A band that is this full cannot be made narrower. */
const FULL_BAND = 0.9;
/** What the search for an order holds. */
const [BYTES_PER_EDGE, BYTES_PER_ROW] = [24, 36];

const skipsBlock = (i: number, j: number, size: number): boolean =>
  Math.abs(i - j) > size && Math.abs(i - j) + (Math.min(i, j) % size) >= 2 * size;

/** Raises `size` past those that an entry rules out. */
function widen({ row, column, value }: Entries, size: number, position?: Int32Array): number {
  for (let k = 0; k < value.length; k++) {
    const i = position ? position[row[k]] : row[k];
    const j = position ? position[column[k]] : column[k];
    while (skipsBlock(i, j, size) && value[k] !== 0) size = Math.max(size, Math.abs(i - j) >> 1) + 1;
  }
  return size;
}

/** A larger size need not fit what a smaller one did, so this goes round until no entry objects. */
function smallestBlock({ batches }: CoordinateMatrix, ranks: Ranks, position?: Int32Array): number {
  const accepted = batches.map(() => 0);
  for (let size = 1; ;) {
    const own = batches.reduce((least, batch, index) => {
      const wider = accepted[index] === least ? least : widen(batch, least, position);
      if (wider === least) accepted[index] = least;
      return wider;
    }, size);
    const wider = largestOver(ranks, own);
    if (wider === size) return size;
    size = wider | 0;
  }
}

function requireFit(matrix: CoordinateMatrix, ranks: Ranks, size: number): void {
  const batch = matrix.batches.find((entries) => widen(entries, size) > size);
  const k =
    batch?.value.findIndex((value, at) => value !== 0 && skipsBlock(batch.row[at], batch.column[at], size)) ?? 0;
  const stray = ranks.gather(batch ? [batch.row[k], batch.column[k]] : []).find(({ length }) => length > 0);
  if (!stray) return;
  throw new UserError(
    `Entry (${stray[0] + 1}, ${stray[1] + 1}) lies outside the three block diagonals of size ${size}. ` +
      `The smallest size that fits is ${smallestBlock(matrix, ranks)}; leave the block size out to have it found.`,
  );
}

function countTriangles({ row, column, value }: Entries, counts: Float64Array): void {
  let below = 0;
  let above = 0;
  for (let k = 0; k < value.length; k++) {
    if (value[k] === 0) continue;
    if (row[k] >= column[k]) below++;
    if (row[k] <= column[k]) above++;
  }
  counts[0] += below;
  counts[1] += above;
}

/** The non-zeros of all ranks on and below the diagonal, and on and above it. */
function triangleCounts({ batches }: CoordinateMatrix, ranks: Ranks): Float64Array {
  const counts = new Float64Array(2);
  for (const batch of batches) countTriangles(batch, counts);
  return totals(ranks, counts);
}

/** The pairs of rows that the non-zeros off the diagonal join, each pair in one word. */
function edgesOf({ row, column, value }: Entries): Float64Array {
  const ends = new Int32Array(2 * value.length);
  let next = 0;
  for (let k = 0; k < value.length; k++) {
    if (value[k] === 0 || row[k] === column[k]) continue;
    ends[next++] = row[k];
    ends[next++] = column[k];
  }
  return new Float64Array(ends.buffer, 0, next / 2);
}

/** The search needs the whole pattern, though no values, so rank 0 makes it for all. */
function reorder({ rows, batches }: CoordinateMatrix, ranks: Ranks): Int32Array {
  const edges: Int32Array[] = [];
  for (let round = 0, rounds = largestOver(ranks, batches.length); round < rounds; round++) {
    const batch = batches.at(round);
    for (const { buffer, byteOffset, length } of send(ranks, 0, batch ? edgesOf(batch) : new Float64Array())) {
      if (length > 0) edges.push(new Int32Array(buffer, byteOffset, 2 * length));
    }
  }
  const position = ranks.rank === 0 ? reverseCuthillMcKee(rows, edges) : new Int32Array(rows);
  for (let start = 0; ranks.size > 1 && start < rows; start += CHUNK_VALUES) {
    position.set(ranks.gather(ranks.rank === 0 ? position.subarray(start, start + CHUNK_VALUES) : [])[0], start);
  }
  return position;
}

export function chooseBlocks(
  matrix: CoordinateMatrix,
  ranks: Ranks,
  options: { blockSize?: number; reorder: boolean },
): Blocking {
  if (options.blockSize !== undefined) {
    const size = Math.min(options.blockSize, matrix.rows);
    requireFit(matrix, ranks, size);
    return { size };
  }
  const size = smallestBlock(matrix, ranks);
  if (!options.reorder || size === 1) return { size };
  const [below, above] = triangleCounts(matrix, ranks);
  if (Math.max(below, above) >= FULL_BAND * size * matrix.rows) return { size };
  // Both counts have the diagonal.
  const bytes = BYTES_PER_EDGE * Math.max(0, below + above - 2 * matrix.rows) + BYTES_PER_ROW * matrix.rows;
  if (ranks.rank === 0) requireMemory(bytes, 'Reordering', 'Turn it off with --no-reorder.');
  const position = reorder(matrix, ranks);
  const reordered = smallestBlock(matrix, ranks, position);
  return reordered < size ? { size: reordered, position } : { size };
}

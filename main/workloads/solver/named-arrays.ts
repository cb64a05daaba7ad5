import type { ArrayFile, NamedArrays } from '../../formats/array-reader';
import { elementCount, inMemory, readFinite, type StoredArray } from '../../formats/arrays';
import { type CoordinateMatrix, emptyEntries, type Entries, requireEntries } from '../../formats/entries';
import { UserError } from '../../support/errors';
import { CHUNK_VALUES, shareOf } from './matrix';
import { ALONE, type Ranks, totals } from './ranks';
import { route } from './routing';

export const listNames = (names: string[]): string => names.slice(0, 8).join(', ') || 'nothing';

export function missingArray(arrays: NamedArrays, name: string, path: string): UserError {
  if (arrays.has('format') && arrays.has('data')) {
    return new UserError(`${path} is a sparse matrix from SciPy's save_npz. Write it with scipy.io.mmwrite instead.`);
  }
  const remedy =
    name === 'rhs'
      ? 'Name the right-hand sides "rhs"'
      : 'Save "diagonal" (N, n, n) and "lower" (N-1, n, n), where lower[k] is block (k+1, k)';
  return new UserError(`${path} has no array named "${name}". It holds: ${listNames([...arrays.keys()])}. ${remedy}.`);
}

/** The array of that name, or else the file's only one. */
export async function pickArray(file: ArrayFile, name: string, path: string, ranks = ALONE): Promise<StoredArray> {
  if ('matrix' in file) return entriesAsArray(file.matrix, path, ranks);
  const open = file.arrays.get(name) ?? (file.arrays.size === 1 ? [...file.arrays.values()][0] : undefined);
  if (!open) throw missingArray(file.arrays, name, path);
  return open();
}

function mirrorImages({ row, column, value }: Entries, sign: number): Entries {
  const images = emptyEntries(value.length);
  images.row.set(column);
  images.column.set(row);
  images.value.set(value.map((entry, k) => (row[k] === column[k] ? 0 : sign * entry)));
  return images;
}

/** It can be sliced once, by all ranks together, into ranges that follow each other. Entries that repeat are summed. */
function entriesAsArray(
  { rows, columns, symmetry, batches }: CoordinateMatrix,
  name: string,
  ranks: Ranks,
): StoredArray {
  const whole = [rows, columns];
  return {
    name,
    shape: whole,
    async slice(axis = 0, start = 0, end = whole[axis]) {
      const shape = whole.with(axis, end - start);
      if (symmetry !== 'general') {
        for (const batch of [...batches]) batches.push(mirrorImages(batch, symmetry === 'symmetric' ? 1 : -1));
      }
      const ends = ranks.gather([end]).map(([last]) => last);
      const own = route(batches, ranks, [(i, j) => ends.findIndex((last) => (axis === 0 ? i : j) < last)]);
      // Memory counts as taken only once it is written.
      const values = new Float64Array(elementCount(shape)).fill(0);
      const [width, corner] = [shape[1], axis === 0 ? start * columns : start];
      for (const { row, column, value } of own) {
        for (let k = 0; k < value.length; k++) values[row[k] * width + column[k] - corner] += value[k];
      }
      return { ...inMemory(name, { shape, values }), origin: { axis, start } };
    },
  };
}

/** The non-zeros of this rank's rows of a table. It reads twice, to count and then to keep, and holds no zeros. */
export async function arrayAsEntries(array: StoredArray, ranks: Ranks): Promise<CoordinateMatrix> {
  const [rows, columns] = array.shape;
  const { start, end } = shareOf(rows, ranks.size, ranks.rank);
  const own = await array.slice(0, start, end);
  const [length, scratch] = [(end - start) * columns, Buffer.allocUnsafeSlow(8 * CHUNK_VALUES)];
  const read = (chunk: number): Float64Array =>
    readFinite(own, chunk * CHUNK_VALUES, Math.min(CHUNK_VALUES, length - chunk * CHUNK_VALUES), scratch);
  const counts = Array.from({ length: Math.ceil(length / CHUNK_VALUES) }, (_, chunk) =>
    read(chunk).reduce((count, value) => count + Number(value !== 0), 0),
  );
  requireEntries(totals(ranks, [counts.reduce((sum, count) => sum + count, 0)])[0], ranks, array.name);
  const batches = counts.flatMap((count, chunk) => {
    if (count === 0) return [];
    const [entries, values] = [emptyEntries(count), read(chunk)];
    for (let at = 0, next = 0; at < values.length; at++) {
      if (values[at] === 0) continue;
      const place = start * columns + chunk * CHUNK_VALUES + at;
      entries.row[next] = place / columns;
      entries.column[next] = place % columns;
      entries.value[next++] = values[at];
    }
    return [entries];
  });
  return { rows, columns, symmetry: 'general', batches };
}

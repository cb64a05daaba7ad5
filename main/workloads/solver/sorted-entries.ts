// Most programs write a matrix row by row or column by column. Such a file is neither sorted again nor copied.
import type { Entries } from '../../formats/entries';
import { type BlockRange, lengthOf } from './matrix';

type Listed = Pick<Entries, 'row' | 'column' | 'value'>;

/** Entries on and below the diagonal, sorted by their `major` index, of which no two share a place. */
export interface Triangle extends Listed {
  major: 'row' | 'column';
}

const transposed = ({ row, column, value }: Listed): Listed => ({ row: column, column: row, value });

/** How many entries lie on each side of the diagonal, if they rise strictly by row and then by column. */
function countInOrder(batches: readonly Listed[]): { below: number; above: number } | undefined {
  const counts = { below: 0, above: 0 };
  const last = Int32Array.of(-1, -1);
  const inOrder = batches.every(({ row, column }) => {
    let i = last[0];
    let j = last[1];
    let below = 0;
    let above = 0;
    for (let k = 0; k < row.length; k++) {
      if (row[k] < i || (row[k] === i && column[k] <= j)) return false;
      i = row[k];
      j = column[k];
      below += Number(i > j);
      above += Number(i < j);
    }
    last.set([i, j]);
    counts.below += below;
    counts.above += above;
    return true;
  });
  return inOrder ? counts : undefined;
}

/**
 * Whether each entry below the diagonal has an equal mirror image. A row's entries above the diagonal are met in the
 * very order in which later rows ask for them, so each row needs only the place of its next one.
 */
function mirrorsExactly(batches: readonly Listed[], rows: BlockRange): boolean {
  const [nextBatch, nextEntry] = [0, 1].map(() => new Int32Array(lengthOf(rows)).fill(-1));
  const { start } = rows;
  return batches.every(({ row, column, value }, batch) => {
    for (let k = 0; k < row.length; k++) {
      const i = row[k] - start;
      const j = column[k] - start;
      if (i < j && nextBatch[i] < 0) {
        nextBatch[i] = batch;
        nextEntry[i] = k;
      } else if (i > j) {
        if (nextBatch[j] < 0) return false;
        while (nextEntry[j] === batches[nextBatch[j]].row.length) {
          nextBatch[j]++;
          nextEntry[j] = 0;
        }
        const mirror = batches[nextBatch[j]];
        const at = nextEntry[j]++;
        if (mirror.row[at] !== column[k] || mirror.column[at] !== row[k] || mirror.value[at] !== value[k]) return false;
      }
    }
    return true;
  });
}

/** In place. */
function dropAbove({ row, column, value }: Listed): Listed {
  let kept = 0;
  for (let k = 0; k < row.length; k++) {
    if (row[k] < column[k]) continue;
    row[kept] = row[k];
    column[kept] = column[k];
    value[kept++] = value[k];
  }
  return { row: row.subarray(0, kept), column: column.subarray(0, kept), value: value.subarray(0, kept) };
}

/**
 * The lower triangle of a square on `rows`, if the entries are sorted, and are two equal triangles or, unless the
 * matrix is `general`, just one. Only then are they used up.
 */
export function sortedTriangle(listed: readonly Listed[], rows: BlockRange, general: boolean): Triangle[] | undefined {
  for (const batches of [listed, listed.map(transposed)]) {
    const counts = countInOrder(batches);
    if (!counts) continue;
    const byRow = (batch: Listed): Triangle => ({ ...batch, major: 'row' });
    if (!general && counts.above === 0) return batches.map(byRow);
    if (!general && counts.below === 0) return batches.map((batch) => ({ ...transposed(batch), major: 'column' }));
    if (counts.below === counts.above && mirrorsExactly(batches, rows)) return batches.map(dropAbove).map(byRow);
  }
  return undefined;
}

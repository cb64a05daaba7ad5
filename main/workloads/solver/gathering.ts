import type { ArrayStream } from '../../formats/array-writer';
import { type BlockRange, CHUNK_VALUES, lengthOf, type MatrixShape, rowsOf, shareOf } from './matrix';
import { type Ranks, send } from './ranks';

/** A table with `order` rows for each system, of which each rank has its share's in `values`, padding included. */
export interface SharedTable extends MatrixShape {
  columns: number;
  values: Float64Array;
}

/** The runs of the table's `rows` that a rank holds: where each starts among those rows, and among its own. */
function eachRun(
  table: SharedTable,
  share: BlockRange,
  rows: BlockRange,
  visit: (at: number, held: number, count: number) => void,
): void {
  const { order, size } = table;
  const own = rowsOf(table, share);
  for (let system = Math.floor(rows.start / order); system * order < rows.end; system++) {
    const first = system * order + own.start;
    const [start, end] = [Math.max(rows.start, first), Math.min(rows.end, system * order + own.end)];
    if (start < end) visit(start - rows.start, system * lengthOf(share) * size + start - first, end - start);
  }
}

/** Some rows, or one column of them, on rank 0. */
function gatherRows(table: SharedTable, ranks: Ranks, rows: BlockRange, column?: number): Float64Array {
  const { blocks, columns, values } = table;
  const width = column === undefined ? columns : 1;
  const own = new Float64Array(lengthOf(rows) * width);
  let next = 0;
  eachRun(table, shareOf(blocks, ranks.size, ranks.rank), rows, (_, held, count) => {
    if (column === undefined) own.set(values.subarray(held * columns, (held + count) * columns), next);
    else for (let row = 0; row < count; row++) own[next + row] = values[(held + row) * columns + column];
    next += count * width;
  });
  if (ranks.size === 1) return own;
  const parts = send(ranks, 0, own.subarray(0, next));
  if (ranks.rank > 0) return new Float64Array();
  parts.forEach((part, rank) => {
    next = 0;
    eachRun(table, shareOf(blocks, ranks.size, rank), rows, (at, _, count) =>
      own.set(part.subarray(next, (next += count * width)), at * width),
    );
  });
  return own;
}

/** The table as it reaches rank 0, a piece at a time. Other ranks must go through theirs too, which are empty. */
export function gathered(table: SharedTable, ranks: Ranks, shape: readonly number[]): ArrayStream {
  const { systems, order, columns } = table;
  return {
    shape,
    columns,
    *pieces(by) {
      const step = by === 'rows' ? Math.ceil(CHUNK_VALUES / columns) : CHUNK_VALUES;
      for (const column of by === 'rows' ? [undefined] : Array(columns).keys()) {
        for (let start = 0; start < systems * order; start += step) {
          yield gatherRows(table, ranks, { start, end: Math.min(systems * order, start + step) }, column);
        }
      }
    },
  };
}

import type { ArrayStream } from '../../formats/array-writer';
import { fromColumnMajor } from '../../formats/column-major';
import { cutRows, Holding } from './copying';
import { type BlockRange, CHUNK_VALUES, lengthOf, type MatrixShape, rangesOf, rowsOf, shareOf } from './matrix';
import { type Ranks, send } from './ranks';

/** A table with `order` rows for each system, of which each rank has its share's in `values`. */
export interface SharedTable extends MatrixShape {
  columns: number;
  values: Float64Array;
}

/** A rectangle of the table, row by row, on rank 0. */
function gatherPiece(table: SharedTable, ranks: Ranks, rows: BlockRange, columns: BlockRange): Float64Array {
  const holding = (rank: number): Holding =>
    new Holding(table.order, rowsOf(table, shareOf(table.blocks, ranks.size, rank)));
  const held = holding(ranks.rank).within(rows);
  const corner = held.start * table.columns + columns.start;
  const own = cutRows([table.values, corner, table.columns], lengthOf(held), lengthOf(columns));
  if (ranks.size === 1) return own;
  const parts = send(ranks, 0, own);
  if (ranks.rank > 0) return new Float64Array();
  const piece = new Float64Array(lengthOf(rows) * lengthOf(columns));
  parts.forEach((part, rank) => holding(rank).put(part, piece, rows));
  return piece;
}

/** The table as it reaches rank 0, a piece at a time. Other ranks must go through theirs too, which are empty. */
export function gathered(table: SharedTable, ranks: Ranks, shape: readonly number[]): ArrayStream {
  const [height, width] = [table.systems * table.order, table.columns];
  return {
    shape,
    columns: width,
    *pieces(by) {
      const [rowStep, columnStep] =
        by === 'rows' ? [Math.ceil(CHUNK_VALUES / width), width] : [CHUNK_VALUES, Math.ceil(CHUNK_VALUES / height)];
      for (const columns of rangesOf(width, columnStep)) {
        for (const rows of rangesOf(height, rowStep)) {
          const piece = gatherPiece(table, ranks, rows, columns);
          yield by === 'rows' || ranks.rank > 0 ? piece : fromColumnMajor([lengthOf(columns), lengthOf(rows)], piece);
        }
      }
    },
  };
}

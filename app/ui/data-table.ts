import type { CsvCell } from './export';

export interface Column<Row> {
  /** Also the name of the slot that can replace the cell's content. */
  id: string;
  label: string;
  /** What is sorted and exported. */
  value(row: Row): CsvCell;
  /** Of the value, for the exported heading. */
  unit?: string;
  /** What is shown, when that is not the value. */
  text?(row: Row): string;
  /** A CSS grid track, such as "80px" or "2fr". */
  width?: string;
  numeric?: boolean;
}

export interface Sorting {
  column: string;
  order: 'ascending' | 'descending';
}

const collator = new Intl.Collator('en', { numeric: true });

function compare(a: CsvCell, b: CsvCell): number {
  return typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(String(a ?? ''), String(b ?? ''));
}

export function sortRows<Row>(rows: readonly Row[], columns: readonly Column<Row>[], by?: Sorting): readonly Row[] {
  const column = columns.find(({ id }) => id === by?.column);
  if (!column) return rows;
  const sign = by?.order === 'descending' ? -1 : 1;
  return rows
    .map((row) => ({ row, key: column.value(row) }))
    .sort((a, b) => sign * compare(a.key, b.key))
    .map(({ row }) => row);
}

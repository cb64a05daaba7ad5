import { formatCount } from '../../support/units';
import { emptyEntries, type Entries } from '../entries';
import { type Header, OVERLONG, quote } from './header';
import { NumberScanner } from './number-scanner';
import type { Lines } from './text';

const [PERCENT, LINE_FEED, RETURN] = Buffer.from('%\n\r');

/** What some lines of a file's body hold. */
export interface Piece {
  /** The `words` of its entries. An array file's have no places yet, since those depend on all that came before. */
  words: Float64Array;
  lines: number;
  /** Whether it ends before a line that is at fault. */
  faulty: boolean;
}

let scratch = emptyEntries(0);

function scan(scanner: NumberScanner, header: Header, limit: number): Omit<Piece, 'words'> & { count: number } {
  const { rows, columns, coordinate, pattern } = header;
  const { length } = scanner.bytes;
  if (2 * scratch.value.length < length) scratch = emptyEntries(length);
  const { row, column, value } = scratch;
  let [lines, count] = [0, 0];
  for (; scanner.at < length; lines++) {
    const start = scanner.at;
    const first = scanner.skipSpaces();
    if (first === PERCENT || first === LINE_FEED || first === RETURN) {
      scanner.line();
      continue;
    }
    const i = coordinate ? scanner.index() - 1 : 0;
    const j = coordinate ? scanner.index() - 1 : 0;
    if (pattern) value[count] = 1;
    else scanner.real(value, count);
    const inside = i >= 0 && i < rows && j >= 0 && j < columns && count < limit;
    if (!inside || !Number.isFinite(value[count]) || !scanner.endLine()) {
      scanner.at = start;
      break;
    }
    row[count] = i;
    column[count++] = j;
  }
  return { lines, count, faulty: scanner.at < length };
}

/** A pattern's entries are ones. */
export function parsePiece({ bytes, overlong }: Lines, header: Header): Piece {
  const { lines, count, faulty } = scan(new NumberScanner(bytes), header, header.entries);
  const entries = emptyEntries(count);
  for (const name of ['row', 'column', 'value'] as const) entries[name].set(scratch[name].subarray(0, count));
  return { words: entries.words, lines, faulty: faulty || overlong };
}

/** Walks the places of an array file, which lists its matrix or its lower triangle column by column. */
export class ArrayCursor {
  row: number;
  column = 0;

  constructor(private readonly header: Header) {
    this.row = this.firstRow();
  }

  skip(count: number): this {
    for (this.row += count; count > 0 && this.row >= this.header.rows && this.column < this.header.columns;) {
      this.column++;
      this.row += this.firstRow() - this.header.rows;
    }
    return this;
  }

  place({ row, column }: Entries): void {
    for (let k = 0; k < row.length; k++) {
      row[k] = this.row;
      column[k] = this.column;
      this.skip(1);
    }
  }

  private firstRow(): number {
    const { symmetry } = this.header;
    return symmetry === 'general' ? 0 : this.column + (symmetry === 'symmetric' ? 0 : 1);
  }
}

function explain(line: string, header: Header, before: number): string {
  const { rows, columns, entries, coordinate, pattern } = header;
  if (before === entries) {
    const promised = formatCount(entries, 'entry', 'entries');
    return `${quote(line)} follows the ${promised} that the line of sizes promises. Correct that line.`;
  }
  const words = line.split(/\s+/);
  const fields = [...(coordinate ? ['a row', 'a column'] : []), ...(pattern ? [] : ['a value'])];
  if (words.length !== fields.length) {
    return `${quote(line)} should hold ${fields.join(', ')} and no more. Is the file cut off, or its banner wrong?`;
  }
  const { row, column } = new ArrayCursor(header).skip(coordinate ? 0 : before);
  const [i, j] = coordinate ? words : [row + 1, column + 1].map(String);
  const within = (word: string, size: number): boolean => /^\d{1,9}$/.test(word) && +word >= 1 && +word <= size;
  if (!within(i, rows) || !within(j, columns)) {
    return `${quote(line)} names no entry of a ${rows} × ${columns} matrix. Number rows and columns from 1.`;
  }
  const text = words[words.length - 1];
  const problem = /^[-+]?nan/i.test(text) ? 'NaN' : `${quote(text)}, which is not a finite number`;
  return `entry (${i}, ${j}) is ${problem}. Give a number such as -1.5e3.`;
}

/** The first fault of lines that follow `before` entries, and how many of them are sound. */
export function findFault({ bytes }: Lines, header: Header, before: number): { lines: number; reason: string } {
  const scanner = new NumberScanner(bytes);
  const { lines, count, faulty } = scan(scanner, header, header.entries - before);
  return { lines, reason: faulty ? explain(scanner.line(), header, before + count) : OVERLONG };
}

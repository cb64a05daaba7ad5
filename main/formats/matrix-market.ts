import { UserError } from '../support/errors';
import { formatCount } from '../support/units';
import { type DenseArray, requireMemory } from './arrays';
import { NumberScanner } from './number-scanner';

export const MAX_ORDER = 999_999_999;
export const MAX_ENTRIES = 2 ** 31 - 1;
export const MAX_LINE_BYTES = 1024 ** 2;

/** As it is read, and once more when it is sorted. */
const BYTES_PER_ENTRY = 28;
const SYMMETRIES = ['general', 'symmetric', 'skew-symmetric'] as const;
const FIELDS = ['real', 'double', 'integer', 'unsigned-integer', 'pattern'];
const [PERCENT, LINE_FEED, RETURN] = Buffer.from('%\n\r');

/** Entries as the file lists them, numbered from 0. Only a general matrix lists both of its triangles. */
export interface CoordinateMatrix {
  rows: number;
  columns: number;
  symmetry: (typeof SYMMETRIES)[number];
  row: Int32Array;
  column: Int32Array;
  value: Float64Array;
}

interface Banner {
  coordinate: boolean;
  pattern: boolean;
  symmetry: CoordinateMatrix['symmetry'];
}

/** Room for `entries` entries, if memory has it. */
export function emptyEntries(
  rows: number,
  columns: number,
  symmetry: CoordinateMatrix['symmetry'],
  entries: number,
  source: string,
): CoordinateMatrix {
  requireMemory(BYTES_PER_ENTRY * entries, `${source}, with ${formatCount(entries, 'entry', 'entries')},`);
  const [row, column] = [new Int32Array(entries), new Int32Array(entries)];
  return { rows, columns, symmetry, row, column, value: new Float64Array(entries) };
}

const quote = (text: string): string => JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);

class Parser {
  private banner?: Banner;
  private matrix?: CoordinateMatrix;
  private lineNumber = 0;
  private count = 0;
  /** Where the next value of an array file belongs. */
  private nextRow = 0;
  private nextColumn = 0;

  constructor(private readonly source: string) {}

  refuse(reason: string, line = this.lineNumber): never {
    throw new UserError(`${this.source}, line ${line}: ${reason}`);
  }

  /** `bytes` holds whole lines. */
  parse(bytes: Buffer): void {
    const scanner = new NumberScanner(bytes);
    while (scanner.at < bytes.length && !this.matrix) {
      this.lineNumber++;
      const line = scanner.line();
      if (line === '') continue;
      if (!this.banner) this.banner = this.parseBanner(line);
      else if (!line.startsWith('%')) this.matrix = this.parseSize(line, this.banner);
    }
    if (this.matrix && this.banner) this.parseEntries(scanner, this.matrix, this.banner);
  }

  refuseLongLine(): never {
    this.refuse(`the line is longer than ${MAX_LINE_BYTES} bytes. Is this a Matrix Market file?`, this.lineNumber + 1);
  }

  finish(): CoordinateMatrix {
    const { matrix, source, count } = this;
    if (!this.banner) throw new UserError(`${source} is empty. Give a Matrix Market file.`);
    if (!matrix) throw new UserError(`${source} is cut off before its line of sizes. Write or copy it again.`);
    if (count < matrix.value.length) {
      const promised = formatCount(matrix.value.length, 'entry', 'entries');
      throw new UserError(`${source} is cut off: it promises ${promised} and has ${count}. Write or copy it again.`);
    }
    return matrix;
  }

  private parseBanner(line: string): Banner {
    const words = /^%+\s*matrixmarket\s+matrix\s+(coordinate|array)\s+(\S+)\s+(\S+)$/.exec(line.toLowerCase());
    if (!words) {
      const example = '"%%MatrixMarket matrix coordinate real symmetric"';
      this.refuse(`${quote(line)} is not a Matrix Market banner. Start the file with one such as ${example}.`);
    }
    const [, format, field, kind] = words;
    if (!FIELDS.includes(field)) this.refuse(`the values are ${quote(field)}. Give real or integer ones.`);
    const symmetry = SYMMETRIES.find((name) => name === (kind === 'hermitian' ? 'symmetric' : kind));
    if (!symmetry) this.refuse(`${quote(kind)} is no symmetry. Write general or symmetric.`);
    if (format === 'array' && field === 'pattern') this.refuse('an array cannot be a pattern. Write real or integer.');
    return { coordinate: format === 'coordinate', pattern: field === 'pattern', symmetry };
  }

  private parseSize(line: string, { coordinate, symmetry }: Banner): CoordinateMatrix {
    if (!(coordinate ? /^\d+\s+\d+\s+\d+$/ : /^\d+\s+\d+$/).test(line)) {
      this.refuse(
        `${quote(line)} should be the numbers of ${coordinate ? 'rows, columns and entries' : 'rows and columns'}.`,
      );
    }
    const [rows, columns, listed] = line.split(/\s+/).map(Number);
    if (symmetry !== 'general' && rows !== columns) {
      this.refuse(`a ${symmetry} matrix must be square, not ${rows} × ${columns}.`);
    }
    const stored = {
      general: rows * columns,
      symmetric: (rows * (rows + 1)) / 2,
      'skew-symmetric': (rows * (rows - 1)) / 2,
    };
    const entries = coordinate ? listed : stored[symmetry];
    if (Math.max(rows, columns) > MAX_ORDER || entries > MAX_ENTRIES) {
      this.refuse(
        `${quote(line)} is too large for memory: the limits are ${MAX_ORDER} rows and ${MAX_ENTRIES} entries.`,
      );
    }
    this.nextRow = symmetry === 'skew-symmetric' ? 1 : 0;
    return emptyEntries(rows, columns, symmetry, entries, this.source);
  }

  private parseEntries(scanner: NumberScanner, matrix: CoordinateMatrix, banner: Banner): void {
    const { rows, columns, row, column, value } = matrix;
    const { coordinate, pattern } = banner;
    const { length } = scanner.bytes;
    while (scanner.at < length) {
      const { count } = this;
      this.lineNumber++;
      const start = scanner.at;
      const first = scanner.skipSpaces();
      if (first === PERCENT || first === LINE_FEED || first === RETURN) {
        scanner.line();
        continue;
      }
      const i = coordinate ? scanner.index() - 1 : this.nextRow;
      const j = coordinate ? scanner.index() - 1 : this.nextColumn;
      const entry = pattern ? 1 : scanner.real();
      const inside = i >= 0 && i < rows && j >= 0 && j < columns && count < value.length;
      if (!inside || !Number.isFinite(entry) || !scanner.endLine()) {
        scanner.at = start;
        this.refuse(this.explain(scanner.line(), matrix, banner));
      }
      row[count] = i;
      column[count] = j;
      value[count] = entry;
      this.count++;
      if (!coordinate && ++this.nextRow === rows) {
        this.nextColumn++;
        this.nextRow = matrix.symmetry === 'general' ? 0 : j + (matrix.symmetry === 'symmetric' ? 1 : 2);
      }
    }
  }

  private explain(line: string, { rows, columns, value }: CoordinateMatrix, banner: Banner): string {
    if (this.count === value.length) {
      const promised = formatCount(value.length, 'entry', 'entries');
      return `${quote(line)} follows the ${promised} that the line of sizes promises. Correct that line.`;
    }
    const words = line.split(/\s+/);
    const fields = [...(banner.coordinate ? ['a row', 'a column'] : []), ...(banner.pattern ? [] : ['a value'])];
    if (words.length !== fields.length) {
      return `${quote(line)} should hold ${fields.join(', ')} and no more. Is the file cut off, or its banner wrong?`;
    }
    const [i, j] = banner.coordinate ? words : [this.nextRow + 1, this.nextColumn + 1].map(String);
    const within = (word: string, size: number): boolean => /^\d{1,9}$/.test(word) && +word >= 1 && +word <= size;
    if (!within(i, rows) || !within(j, columns)) {
      return `${quote(line)} names no entry of a ${rows} × ${columns} matrix. Number rows and columns from 1.`;
    }
    const text = words[words.length - 1];
    const problem = /^[-+]?nan/i.test(text) ? 'NaN' : `${quote(text)}, which is not a finite number`;
    return `entry (${i}, ${j}) is ${problem}. Give a number such as -1.5e3.`;
  }
}

/** Parses a file as it arrives. A pattern's entries are ones. `source` names the file in messages. */
export async function parseMatrixMarket(
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
  source: string,
): Promise<CoordinateMatrix> {
  const parser = new Parser(source);
  let pending: Buffer = Buffer.alloc(0);
  for await (const chunk of chunks) {
    // Only the line that straddles two chunks is copied.
    const straddle = chunk.indexOf(LINE_FEED) + 1;
    if (straddle > 0) parser.parse(Buffer.concat([pending, chunk.subarray(0, straddle)]));
    const bytes = straddle > 0 ? chunk.subarray(straddle) : Buffer.concat([pending, chunk]);
    // A carriage return at the very end waits, since its line feed may open the next chunk.
    const end = bytes.lastIndexOf(LINE_FEED) + 1 || bytes.subarray(0, -1).lastIndexOf(RETURN) + 1;
    parser.parse(bytes.subarray(0, end));
    pending = bytes.subarray(end);
    if (pending.length > MAX_LINE_BYTES) parser.refuseLongLine();
  }
  parser.parse(Buffer.concat([pending, Buffer.of(LINE_FEED)]));
  return parser.finish();
}

/** Entries that repeat are summed. */
export function toDense(matrix: CoordinateMatrix, source: string): DenseArray {
  const { rows, columns, symmetry, row, column, value } = matrix;
  requireMemory(8 * rows * columns, `${source}, of ${rows} × ${columns},`);
  const values = new Float64Array(rows * columns);
  for (let k = 0; k < value.length; k++) {
    values[row[k] * columns + column[k]] += value[k];
    if (symmetry === 'general' || row[k] === column[k]) continue;
    values[column[k] * columns + row[k]] += symmetry === 'symmetric' ? value[k] : -value[k];
  }
  return { shape: [rows, columns], values };
}

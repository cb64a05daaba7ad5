import { UserError } from '../../support/errors';
import { type CoordinateMatrix, SYMMETRIES } from '../entries';
import { NumberScanner } from './number-scanner';
import { linesOf, MAX_LINE_BYTES, type Text } from './text';

const MAX_ORDER = 999_999_999;
const MAX_ENTRIES = 2 ** 31 - 1;
export const OVERLONG = `the line is longer than ${MAX_LINE_BYTES} bytes. Is this a Matrix Market file?`;
const FIELDS = ['real', 'double', 'integer', 'unsigned-integer', 'pattern'];

interface Banner {
  coordinate: boolean;
  pattern: boolean;
  symmetry: CoordinateMatrix['symmetry'];
}

export interface Header extends Banner {
  rows: number;
  columns: number;
  entries: number;
  /** What it takes of the text. */
  lines: number;
  bytes: number;
}

export const quote = (text: string): string => JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);

export const lineError = (source: string, line: number, reason: string): UserError =>
  new UserError(`${source}, line ${line}: ${reason}`);

type Refuse = (reason: string) => never;

function parseBanner(line: string, refuse: Refuse): Banner {
  const words = /^%+\s*matrixmarket\s+matrix\s+(coordinate|array)\s+(\S+)\s+(\S+)$/.exec(line.toLowerCase());
  if (!words) {
    if (line.includes('\0')) refuse('this is not plain text. Unpack an archive, and save text as ASCII or UTF-8.');
    refuse(
      `${quote(line)} is not a Matrix Market banner, such as "%%MatrixMarket matrix coordinate real symmetric". ` +
        'Give a file that starts with one, or a .npy, .npz or .safetensors file.',
    );
  }
  const [, format, field, kind] = words;
  if (!FIELDS.includes(field)) refuse(`the values are ${quote(field)}. Give real or integer ones.`);
  const symmetry = SYMMETRIES.find((name) => name === (kind === 'hermitian' ? 'symmetric' : kind));
  if (!symmetry) refuse(`${quote(kind)} is no symmetry. Write general or symmetric.`);
  if (format === 'array' && field === 'pattern') refuse('an array cannot be a pattern. Write real or integer.');
  return { coordinate: format === 'coordinate', pattern: field === 'pattern', symmetry };
}

function parseSizes(line: string, banner: Banner, refuse: Refuse): Pick<Header, 'rows' | 'columns' | 'entries'> {
  const { coordinate, symmetry } = banner;
  if (!(coordinate ? /^\d+\s+\d+\s+\d+$/ : /^\d+\s+\d+$/).test(line)) {
    refuse(`${quote(line)} should be the numbers of ${coordinate ? 'rows, columns and entries' : 'rows and columns'}.`);
  }
  const [rows, columns, listed] = line.split(/\s+/).map(Number);
  if (symmetry !== 'general' && rows !== columns) {
    refuse(`a ${symmetry} matrix must be square, not ${rows} × ${columns}.`);
  }
  const stored = {
    general: rows * columns,
    symmetric: (rows * (rows + 1)) / 2,
    'skew-symmetric': (rows * (rows - 1)) / 2,
  };
  const entries = coordinate ? listed : stored[symmetry];
  if (Math.max(rows, columns) > MAX_ORDER || entries > MAX_ENTRIES) {
    refuse(`${quote(line)} is too large for memory: the limits are ${MAX_ORDER} rows and ${MAX_ENTRIES} entries.`);
  }
  return { rows, columns, entries };
}

/** The banner and the line of sizes. `source` names the file in messages. */
export async function readHeader(text: Text, pieceBytes: number, source: string): Promise<Header> {
  let banner: Banner | undefined;
  let lines = 0;
  const refuse: Refuse = (reason) => {
    throw lineError(source, lines, reason);
  };
  for (let index = 0, piece; (piece = await linesOf(text, { origin: 0, pieceBytes }, index)); index++) {
    for (const scanner = new NumberScanner(piece.bytes); scanner.at < piece.bytes.length;) {
      lines++;
      const line = scanner.line();
      if (line === '' || (banner && line.startsWith('%'))) continue;
      if (banner) return { ...banner, ...parseSizes(line, banner, refuse), lines, bytes: piece.start + scanner.at };
      banner = parseBanner(line, refuse);
    }
    if (piece.overlong) throw lineError(source, lines + 1, OVERLONG);
  }
  if (!banner) throw new UserError(`${source} is empty. Give a Matrix Market file.`);
  throw new UserError(`${source} is cut off before its line of sizes. Write or copy it again.`);
}

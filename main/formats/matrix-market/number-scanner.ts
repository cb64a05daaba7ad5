import { LEAST_HEAD, roundDecimal } from './decimal';

const [TAB, LINE_FEED, RETURN, SPACE, PLUS, MINUS, POINT, ZERO] = Buffer.from('\t\n\r +-.0');
const [LETTER_D, LETTER_E] = Buffer.from('de');
const LOWER_CASE = 0x20;

/** The number that four ASCII digits make, the first of them in the lowest byte; or -1. */
function fourDigits(word: number): number {
  const digits = word ^ 0x30303030;
  if (((digits + 0x06060606) | digits) & 0xf0f0f0f0) return -1;
  const pairs = (Math.imul(digits, 10) + (digits >> 8)) & 0x00ff00ff;
  return (pairs & 0xff) * 100 + (pairs >> 16);
}

/**
 * Reads numbers from lines of ASCII text, with no string for each: several times faster than `Number`, and rounded
 * the same. The text must end with a line end, which stops every loop.
 */
export class NumberScanner {
  at = 0;
  private readonly words: DataView;

  constructor(readonly bytes: Buffer) {
    this.words = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Steps over spaces, and gives the byte after them. */
  skipSpaces(): number {
    const { bytes } = this;
    let { at } = this;
    while (bytes[at] === SPACE || bytes[at] === TAB) at++;
    this.at = at;
    return bytes[at];
  }

  /** Steps over a line end, if only spaces come before it. */
  endLine(): boolean {
    const byte = this.skipSpaces();
    if (byte !== LINE_FEED && byte !== RETURN) return false;
    this.at += byte === RETURN && this.at + 1 < this.bytes.length && this.bytes[this.at + 1] === LINE_FEED ? 2 : 1;
    return true;
  }

  /** The rest of the line, which is then passed. */
  line(): string {
    const { bytes, at: start } = this;
    while (bytes[this.at] !== LINE_FEED && bytes[this.at] !== RETURN) this.at++;
    const text = bytes.toString('utf8', start, this.at);
    this.endLine();
    return text.trim();
  }

  /** A whole number of up to nine digits, or -1. */
  index(): number {
    const { bytes } = this;
    this.skipSpaces();
    let { at } = this;
    let value = 0;
    for (let digit = bytes[at] - ZERO; digit >>> 0 < 10; digit = bytes[++at] - ZERO) value = (value * 10 + digit) | 0;
    const digits = at - this.at;
    this.at = at;
    return digits > 0 && digits < 10 && bytes[at] <= SPACE ? value : -1;
  }

  /** Puts a decimal number, whose exponent may have Fortran's D, or else NaN in `values`. A result would be boxed. */
  real(values: Float64Array, index: number): void {
    const { bytes, words } = this;
    const sign = this.skipSpaces();
    // Signs come at random, and a branch on them would be mispredicted.
    const negative = Number(sign === MINUS);
    let at = this.at + (negative | Number(sign === PLUS));
    const start = at;
    let head = 0;
    let tail = 0;
    let tailDigits = 0;
    let point = -1;
    for (const lastWord = bytes.length - 4; ; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >>> 0 < 10) {
        if (tailDigits === 0 && head < 1e14) head = head * 10 + digit;
        else {
          tail = (tail * 10 + digit) | 0;
          tailDigits++;
        }
        continue;
      }
      if (digit !== POINT - ZERO || point >= 0) break;
      point = at;
      for (let four; at < lastWord && (four = fourDigits(words.getInt32(at + 1, true))) >= 0; at += 4) {
        if (tailDigits === 0 && head < LEAST_HEAD) head = head * 1e4 + four;
        else {
          tail = (Math.imul(tail, 1e4) + four) | 0;
          tailDigits += 4;
        }
      }
    }
    const end = at;
    values[index] = NaN;
    if (end - start === (point < 0 ? 0 : 1)) return;

    let exponent = 0;
    const letter = bytes[at] | LOWER_CASE;
    const lettered = letter === LETTER_E || letter === LETTER_D;
    if (lettered || (point >= 0 && this.bareExponentAt(at))) {
      const exponentSign = bytes[lettered ? ++at : at];
      if (exponentSign === MINUS || exponentSign === PLUS) at++;
      if ((bytes[at] - ZERO) >>> 0 >= 10) return;
      for (; (bytes[at] - ZERO) >>> 0 < 10; at++) exponent = Math.min(exponent * 10 + bytes[at] - ZERO, 1e8);
      if (exponentSign === MINUS) exponent = 0 - exponent;
    }
    this.at = at;
    if (bytes[at] > SPACE) return;

    const power = point < 0 ? exponent : exponent - (end - point - 1);
    if (tailDigits <= 9) values[index] = roundDecimal(head, tail, tailDigits, power);
    if (Number.isNaN(values[index])) values[index] = Number(`${bytes.toString('latin1', start, end)}e${exponent}`);
    values[index] *= 1 - 2 * negative;
  }

  /** Fortran drops the letter from an exponent of three digits, as in 0.25-101. */
  private bareExponentAt(at: number): boolean {
    const { bytes } = this;
    return (bytes[at] === MINUS || bytes[at] === PLUS) && /^\d{3}\s/.test(bytes.toString('latin1', at + 1, at + 5));
  }
}

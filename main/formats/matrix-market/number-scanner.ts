import { roundDecimal } from './decimal';

const [TAB, LINE_FEED, RETURN, SPACE, PLUS, MINUS, POINT, ZERO] = Buffer.from('\t\n\r +-.0');
const [LETTER_D, LETTER_E] = Buffer.from('de');
const LOWER_CASE = 0x20;

/**
 * Reads numbers from lines of ASCII text, with no string for each: several times faster than `Number`, and rounded
 * the same. The text must end with a line end, which stops every loop.
 */
export class NumberScanner {
  at = 0;

  constructor(readonly bytes: Buffer) {}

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

  /** A decimal number, whose exponent may have Fortran's D; or NaN. */
  real(): number {
    const { bytes } = this;
    const sign = this.skipSpaces();
    let at = sign === MINUS || sign === PLUS ? this.at + 1 : this.at;
    const start = at;
    // Digits gather in 32-bit integers, whose arithmetic is several times quicker than a double's.
    let lead = 0;
    let middle = 0;
    let middleScale = 1;
    let tail = 0;
    let tailDigits = 0;
    let point = -1;
    for (; ; at++) {
      const digit = bytes[at] - ZERO;
      if (digit >>> 0 >= 10) {
        if (digit !== POINT - ZERO || point >= 0) break;
        point = at;
      } else if (lead < 1e8) lead = (lead * 10 + digit) | 0;
      else if (middleScale < 1e6) {
        middle = (middle * 10 + digit) | 0;
        middleScale = (middleScale * 10) | 0;
      } else {
        tail = (tail * 10 + digit) | 0;
        tailDigits++;
      }
    }
    const end = at;
    if (end - start === (point < 0 ? 0 : 1)) return NaN;

    let exponent = 0;
    const letter = bytes[at] | LOWER_CASE;
    const lettered = letter === LETTER_E || letter === LETTER_D;
    if (lettered || (point >= 0 && this.bareExponentAt(at))) {
      const exponentSign = bytes[lettered ? ++at : at];
      if (exponentSign === MINUS || exponentSign === PLUS) at++;
      if ((bytes[at] - ZERO) >>> 0 >= 10) return NaN;
      for (; (bytes[at] - ZERO) >>> 0 < 10; at++) exponent = Math.min(exponent * 10 + bytes[at] - ZERO, 1e8);
      if (exponentSign === MINUS) exponent = 0 - exponent;
    }
    this.at = at;
    if (bytes[at] > SPACE) return NaN;

    const power = point < 0 ? exponent : exponent - (end - point - 1);
    let value = tailDigits <= 9 ? roundDecimal(lead * middleScale + middle, tail, tailDigits, power) : NaN;
    if (Number.isNaN(value)) value = Number(`${bytes.toString('latin1', start, end)}e${exponent}`);
    return sign === MINUS ? -value : value;
  }

  /** Fortran drops the letter from an exponent of three digits, as in 0.25-101. */
  private bareExponentAt(at: number): boolean {
    const { bytes } = this;
    return (bytes[at] === MINUS || bytes[at] === PLUS) && /^\d{3}\s/.test(bytes.toString('latin1', at + 1, at + 5));
  }
}

const MAX_POWER = 250;
const SPLITTER = 2 ** 27 + 1;
/** A head is at least this if a tail follows it. */
export const LEAST_HEAD = 1e11;
/** Bounds the few roundings of what is added to the head's product, which is at most 1 / `LEAST_HEAD` of it. */
const DOUBT = 2 ** -86;
/** V8 looks the global NaN up afresh on a path that has not run yet, and then boxes every result. */
const UNSETTLED = NaN;
const EXACT_POWERS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** For each power of ten, filled in on first use: the nearest double, its upper 26 bits, and what it lacks. */
const powers = new Float64Array(4 * (2 * MAX_POWER + 1));

/** Veltkamp's split. Products of such halves are exact. */
function upperHalf(value: number): number {
  const scaled = SPLITTER * value;
  return scaled - (scaled - value);
}

function tabulate(power: number): void {
  const ten = 10n ** BigInt(Math.abs(power));
  const shift = power < 0 ? ten.toString(2).length + 128 : 0;
  const scaled = power < 0 ? (1n << BigInt(shift)) / ten : ten;
  const high = Number(scaled);
  const unit = Number(1n << BigInt(shift));
  powers.set([high / unit, upperHalf(high / unit), Number(scaled - BigInt(high)) / unit], 4 * (power + MAX_POWER));
}

/**
 * The double nearest to the digits of `head`, followed by the `tailDigits` digits of `tail`, times 10^power.
 * `head` has at most 15 digits and `tail` at most 9. Gives NaN in the rare cases that this precision cannot settle,
 * which the caller hands to `Number`.
 */
export function roundDecimal(head: number, tail: number, tailDigits: number, power: number): number {
  if (tailDigits === 0 && power >= -22 && power <= 22) {
    return power < 0 ? head / EXACT_POWERS[-power] : head * EXACT_POWERS[power];
  }
  const headPower = power + tailDigits;
  if (headPower < -MAX_POWER || headPower > MAX_POWER) return UNSETTLED;
  const at = 4 * (headPower + MAX_POWER);
  if (powers[at] === 0) tabulate(headPower);
  const scale = powers[at];
  const scaleUpper = powers[at + 1];
  const scaleLower = scale - scaleUpper;
  const headUpper = upperHalf(head);
  const headLower = head - headUpper;
  const high = head * scale;
  // What rounding took from `high`, exactly (Dekker).
  const error =
    headUpper * scaleUpper - high + headUpper * scaleLower + headLower * scaleUpper + headLower * scaleLower;
  const low = error + head * powers[at + 2] + (tail / EXACT_POWERS[tailDigits]) * scale;
  const value = high + (low + high * DOUBT);
  return value === high + (low - high * DOUBT) ? value : UNSETTLED;
}

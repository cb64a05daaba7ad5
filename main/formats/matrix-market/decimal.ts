const MAX_POWER = 250;
const SPLITTER = 2 ** 27 + 1;
const DOUBT = 2 ** -96;
const EXACT_POWERS = Float64Array.from({ length: 23 }, (_, power) => Number(`1e${power}`));

/** Each power of ten as an unevaluated sum of two doubles, filled in on first use. */
const powerHigh = new Float64Array(2 * MAX_POWER + 1);
const powerLow = new Float64Array(2 * MAX_POWER + 1);

function tabulate(power: number): void {
  const ten = 10n ** BigInt(Math.abs(power));
  const shift = power < 0 ? ten.toString(2).length + 128 : 0;
  const scaled = power < 0 ? (1n << BigInt(shift)) / ten : ten;
  const high = Number(scaled);
  const unit = Number(1n << BigInt(shift));
  powerHigh[power + MAX_POWER] = high / unit;
  powerLow[power + MAX_POWER] = Number(scaled - BigInt(high)) / unit;
}

/** What rounding took from `product = a * b`, exactly (Dekker). */
function productError(a: number, b: number, product: number): number {
  const aScaled = SPLITTER * a;
  const bScaled = SPLITTER * b;
  const aHigh = aScaled - (aScaled - a);
  const bHigh = bScaled - (bScaled - b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

/**
 * The double nearest to the digits of `head`, followed by the `tailDigits` digits of `tail`, times 10^power.
 * `head` has at most 15 digits and `tail` at most 9. Gives NaN in the rare cases that twice the working precision
 * cannot settle, which the caller hands to `Number`.
 */
export function roundDecimal(head: number, tail: number, tailDigits: number, power: number): number {
  if (tailDigits === 0 && power >= -22 && power <= 22) {
    return power < 0 ? head / EXACT_POWERS[-power] : head * EXACT_POWERS[power];
  }
  if (power < -MAX_POWER || power > MAX_POWER) return NaN;
  if (powerHigh[power + MAX_POWER] === 0) tabulate(power);
  const shifted = head * EXACT_POWERS[tailDigits];
  const rest = productError(head, EXACT_POWERS[tailDigits], shifted) + tail;
  const digits = shifted + rest;
  const digitsLow = rest - (digits - shifted);
  const scale = powerHigh[power + MAX_POWER];
  const high = digits * scale;
  const low = productError(digits, scale, high) + (digits * powerLow[power + MAX_POWER] + digitsLow * scale);
  const value = high + (low + high * DOUBT);
  return value === high + (low - high * DOUBT) ? value : NaN;
}

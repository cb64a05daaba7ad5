import Fraction from 'fraction.js';

/** An exact share, in lowest terms. Plain data, so that plans can cross processes. */
export interface Ratio {
  numerator: number;
  denominator: number;
}

const TOLERANCE = 1e-9;
const MAX_VALUE = 1e6;

/** Reads 2, 0.5 or "1/3". A decimal within 1e-9 of a simple fraction is that fraction. */
export function parseRatio(value: number | string): Ratio | undefined {
  const parts = /^\s*(\d{1,9})\s*\/\s*([1-9]\d{0,8})\s*$/.exec(String(value));
  const decimal = parts ? Number(parts[1]) / Number(parts[2]) : Number(String(value).trim() || NaN);
  if (!(decimal >= 0 && decimal <= MAX_VALUE)) return undefined;
  const fraction = parts ? new Fraction(Number(parts[1]), Number(parts[2])) : new Fraction(decimal).simplify(TOLERANCE);
  return { numerator: Number(fraction.n), denominator: Number(fraction.d) };
}

export function formatRatio({ numerator, denominator }: Ratio): string {
  return denominator === 1 ? `${numerator}` : `${numerator}/${denominator}`;
}

/** The whole units in this share of `total`. */
export function shareOf(share: Ratio, total: number): number {
  return Math.floor((share.numerator * total) / share.denominator);
}

/** How many such shares fit in one. */
export function sharesInOne(share: Ratio): number {
  return Math.floor(share.denominator / share.numerator);
}

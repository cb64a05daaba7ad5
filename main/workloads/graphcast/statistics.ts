import { sum } from '../../support/collections';
import type { Spread } from './records';

export const mean = (values: readonly number[]): number => sum(values) / values.length;

export function spread(values: readonly number[]): Spread {
  const centre = mean(values);
  return { mean: centre, deviation: Math.sqrt(mean(values.map((value) => (value - centre) ** 2))) };
}

import { InvalidArgumentError } from '@commander-js/extra-typings';
import { UsageError } from '../support/errors';
import { type CommonOptions, wholeNumber } from './command';

const NAMES = ['auto', 'sequential', 'both-ends', 'cyclic'] as const;

function hierarchy(text: string): (typeof NAMES)[number] | number[] {
  const name = NAMES.find((known) => known === text.toLowerCase());
  if (name) return name;
  if (/^\d[\d,\s]*$/.test(text)) return text.split(',').map((length) => wholeNumber(1)(length.trim()));
  throw new InvalidArgumentError(`Give one of ${NAMES.join(', ')}, or chain lengths such as 6 or 6,3.`);
}

export const HIERARCHY = [
  '--hierarchy <how>',
  `${NAMES.join(', ')}, or the chain length of each level`,
  hierarchy,
] as const;
export const PARTITIONS = ['--partitions <p>', 'shares of the top level, in one process', wholeNumber(1)] as const;

/** The common options, of which the solver has only two precisions. */
export function solverDevice({
  device,
  precision,
  threads,
}: CommonOptions): Pick<CommonOptions, 'device' | 'threads'> & { precision?: 'float64' | 'float32' } {
  if (precision === 'tf32' || precision === 'bfloat16') {
    throw new UsageError(`The solver does not compute in ${precision}. Use --precision float64 or float32.`);
  }
  return { device, precision, threads };
}

import { describe, expect, test } from 'vitest';
import { checkCase } from '../../main/compute/conformance/check';
import { BASIC_CASES, fusedCases } from '../../main/compute/conformance/suite';
import { runnerOf } from '../support/block-results';
import { randomBlock } from '../support/random-blocks';
import { CHIPS, emulatorFor, openEmulated } from './devices';
import { block, MANY_TILES } from './many-tiles';

const FUSED_CASES = fusedCases(emulatorFor('H100').listDevices()[0].kernels);

function expectToPass(chip, each) {
  const { outcome, detail } = checkCase(openEmulated(chip), each);
  expect(outcome, `${each.name}: ${detail}`).toBe('passed');
}

// The basic kernels have the same code on every chip.
test.for(BASIC_CASES)('$name', (each) => expectToPass('A10', each));

// Each of these widths ends at another lane, chunk or box.
test.for(Array.from({ length: 15 }, (_, at) => block('sliced edge', 'backward', 'bfloat16', 67, 136 + 8 * at)))(
  'H100: $name',
  (each) => expectToPass('H100', each),
);

describe.each(Object.keys(CHIPS))('%s', (chip) => {
  test.for(FUSED_CASES)('$name', (each) => expectToPass(chip, each));

  const seeds = Array.from({ length: 20 }, (_, at) => at + 20 * Object.keys(CHIPS).indexOf(chip));
  test.for(seeds.map(randomBlock))('$name', (each) => expectToPass(chip, each));

  test.for(Object.values(MANY_TILES))('$name is right, and the same in another order of warps', (each) => {
    expectToPass(chip, each);
    const run = runnerOf(each);
    const [first, second] = [run(openEmulated(chip)), run(openEmulated(chip))];
    expect(first.fused).toBe(true);
    expect(second).toEqual(first);
  });
});

// Shows that the emulator would notice a race: each barrier and wait of these files is left out in turn.
import { readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { checkCase } from '../../main/compute/conformance/check';
import { selfCheck } from '../../main/compute/self-check';
import { openEmulated } from './devices';
import { MANY_TILES } from './many-tiles';

function waitsIn(file: string): string[] {
  const lines = readFileSync(`native/cuda/mlp/${file}`, 'utf8').split('\n');
  const wait = /\b(__sync|publish|await)\w+(<.*>)?\(\)|\]\.await\(/;
  return lines.flatMap((line, at) => (wait.test(line) ? `${file}:${at + 1}` : []));
}

describe.each([
  ['block-backward-hopper.cu', MANY_TILES.onChip],
  ['hopper.cuh', MANY_TILES.onChip],
  ['weight-gradients.cu', MANY_TILES.general],
  ['running-sums.cuh', MANY_TILES.forward],
  ['layers.cuh', MANY_TILES.forward],
  ['staged.cuh', MANY_TILES.takingTurns],
  ['ring.cuh', MANY_TILES.wideForward],
  ['wide-forward.cu', MANY_TILES.wideForward],
  ['wide-weights.cuh', MANY_TILES.wideBackward],
  ['wide-products.cuh', MANY_TILES.twoRoles],
  ['wide-backward.cuh', MANY_TILES.twoRoles],
])('%s', (file, each) => {
  test.each(waitsIn(file))('fails without %s', (place) => {
    vi.stubEnv('SLIPWAY_EMULATOR_OMIT', place);
    expect(checkCase(openEmulated('H100'), each).outcome).toBe('failed');
  });
});

describe.each([
  ['wide bfloat16', 'wide-weights.cuh'],
  ['wide tf32', 'ring.cuh'],
] as const)('the check before a %s model trains', (scope, file) => {
  const failures = async () =>
    (await selfCheck(openEmulated('H100'), scope)).filter(({ outcome }) => outcome === 'failed');

  test('passes', async () => expect(await failures()).toEqual([]));

  test.each(waitsIn(file))('fails without %s', async (place) => {
    vi.stubEnv('SLIPWAY_EMULATOR_OMIT', place);
    expect(await failures()).not.toEqual([]);
  });
});

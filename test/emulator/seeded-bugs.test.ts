// Shows that the emulator would notice a race: each barrier and wait of these files is left out in turn.
import { readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { checkCase } from '../../main/compute/conformance/check';
import { selfCheck } from '../../main/compute/self-check';
import { openEmulated } from './devices';
import { MANY_TILES } from './many-tiles';

function waitsIn(file: string): string[] {
  const lines = readFileSync(`native/cuda/mlp/${file}`, 'utf8').split('\n');
  return lines.flatMap((line, at) => (/\b(__sync|publish|await)\w+(<.*>)?\(\)/.test(line) ? `${file}:${at + 1}` : []));
}

describe.each([
  ['block-backward-hopper.cu', MANY_TILES.onChip],
  ['hopper.cuh', MANY_TILES.onChip],
  ['weight-gradients.cu', MANY_TILES.general],
  ['running-sums.cuh', MANY_TILES.forward],
  ['layers.cuh', MANY_TILES.forward],
  ['staged.cuh', MANY_TILES.streamed],
])('%s', (file, each) => {
  test.each(waitsIn(file))('fails without %s', (place) => {
    vi.stubEnv('SLIPWAY_EMULATOR_OMIT', place);
    expect(checkCase(openEmulated('H100'), each).outcome).toBe('failed');
  });
});

describe('the check before a wide model trains', () => {
  const failures = async () =>
    (await selfCheck(openEmulated('H100'), 'wide')).filter(({ outcome }) => outcome === 'failed');

  test('passes', async () => expect(await failures()).toEqual([]));

  test.each(['wide-recompute.cu', 'wide-backward.cu'].flatMap(waitsIn))('fails without %s', async (place) => {
    vi.stubEnv('SLIPWAY_EMULATOR_OMIT', place);
    expect(await failures()).not.toEqual([]);
  });
});

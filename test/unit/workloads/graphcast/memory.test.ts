import { expect, it } from 'vitest';
import { loadConfig } from '../../../../main/workloads/graphcast/config';
import { fitInMemory, plannedBytes } from '../../../../main/workloads/graphcast/memory';
import { Model } from '../../../../main/workloads/graphcast/model';
import { prepare } from '../../../../main/workloads/graphcast/problem';
import { memoryScaling } from '../../../../main/workloads/graphcast/scaling';
import { settings } from '../../../../main/workloads/graphcast/settings';
import { H100 } from '../../../support/planned-devices';

it('plans each of 8 ranks at most a sixth of the memory of one, at full size', async () => {
  const largest = [];
  for await (const { bytes } of memoryScaling(
    settings.parse({ kind: 'train' }),
    [1, 8],
    H100,
    new AbortController().signal,
  )) {
    largest.push(Math.max(...bytes));
  }
  expect(largest[1]).toBeLessThan(largest[0] / 6);
});

it('recomputes only to fit, and refuses what cannot', async () => {
  const config = await loadConfig(undefined, [
    'data.angular_resolution=5.625',
    'data.mesh_level=5',
    'data.dummy_data=true',
  ]);
  const model = new Model((await prepare(settings.parse({ kind: 'train' }), config, H100)).problem);
  const kept = plannedBytes(model, H100, false);
  expect(fitInMemory(model, H100)).toEqual({ bytes: kept, recompute: false });
  expect(fitInMemory(model, { ...H100, memoryBytes: kept }).recompute).toBe(true);
  expect(() => fitInMemory(model, { ...H100, memoryBytes: kept / 4 })).toThrow(/needs about .* H100 has .*bfloat16/);
});

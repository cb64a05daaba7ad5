import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { chainGroups, separatorAt, separatorCount, slotCount } from '../../../../main/compute/fused/solver/level';
import { costModel, type Processor } from '../../../../main/workloads/solver/cost';
import { keptCount, planHierarchy } from '../../../../main/workloads/solver/hierarchy';
import type { HierarchySetting } from '../../../../main/workloads/solver/settings';

const CPU: Processor = { kind: 'cpu', processors: 2, vectorBytes: 64 };
const GPU: Processor = { kind: 'cuda', processors: 132, vectorBytes: 0 };

function plan(blocks: number, size: number, setting: HierarchySetting, device = CPU, partitions = 1) {
  const cost = costModel(device, { systems: 1, blocks, size }, 8, false);
  return planHierarchy(blocks, { setting, partitions, cost });
}

const separators = (...args: Parameters<typeof plan>) => plan(...args).shares[0].levels.map(separatorCount);

describe('the hierarchy', () => {
  it('has 8 separators for 50 blocks in chains of 6', () => {
    const [level] = plan(50, 4, 6).shares[0].levels;
    expect(Array.from({ length: separatorCount(level) }, (_, index) => separatorAt(level, index))).toEqual([
      0, 7, 14, 21, 28, 35, 42, 49,
    ]);
  });

  it('follows the named methods', () => {
    expect(separators(17, 4, 'sequential')).toEqual([0]);
    expect(separators(17, 4, 'both-ends')).toEqual([1, 0]);
    expect(separators(17, 4, 'cyclic')).toEqual([9, 5, 3, 2, 0]);
  });

  it('is chosen for the device', () => {
    expect(separators(1024, 64, 'auto')).toEqual([1, 0]);
    expect(separators(1024, 64, 'auto', { ...CPU, processors: 1 }).at(0)).toBeLessThanOrEqual(1);
    expect(separators(1024, 64, 'auto', { ...CPU, processors: 16 })[0]).toBeGreaterThanOrEqual(14);
    expect(separators(65536, 4, 'auto')[0]).toBeGreaterThanOrEqual(16);
    expect(separators(8192, 32, 'auto', GPU)[0]).toBeGreaterThanOrEqual(256);
  });

  it('eliminates each block once, and leaves the top what the partitions keep', () => {
    const settings = fc.oneof(
      fc.constantFrom<HierarchySetting>('auto', 'sequential', 'both-ends', 'cyclic'),
      fc.integer({ min: 1, max: 40 }),
    );
    const sizes = [
      fc.integer({ min: 1, max: 700 }),
      fc.constantFrom(1, 4, 13, 64),
      fc.integer({ min: 1, max: 9 }),
    ] as const;
    fc.assert(
      fc.property(...sizes, settings, fc.constantFrom(CPU, GPU), (blocks, size, partitions, setting, device) => {
        const { shares, top } = plan(blocks, size, setting, device, Math.min(blocks, partitions));
        const levels = [...shares.flatMap((share) => share.levels), ...top];
        for (const level of levels) {
          const seen = Array.from({ length: separatorCount(level) }, (_, index) => separatorAt(level, index));
          for (const { count, length, start, direction } of chainGroups(level)) {
            for (let at = 0; at < count * length; at++)
              seen.push(start + Math.floor(at / length) * level.stride + (at % length) * direction);
          }
          expect(seen.sort((a, b) => a - b)).toEqual([...Array(level.blocks).keys()]);
        }
        expect(levels.reduce((sum, level) => sum + level.blocks - separatorCount(level), 0)).toBe(blocks);
        expect(levels.reduce((sum, level) => sum + slotCount(level), 0)).toBeLessThan(3 * blocks);
        expect(shares.reduce((sum, share) => sum + keptCount(share), 0)).toBe(top[0]?.blocks ?? 0);
      }),
      { seed: 3, numRuns: 150 },
    );
  });
});

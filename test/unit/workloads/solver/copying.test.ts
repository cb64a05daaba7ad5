import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { Holding } from '../../../../main/workloads/solver/copying';
import { gathered } from '../../../../main/workloads/solver/gathering';
import { CHUNK_VALUES, shareOf } from '../../../../main/workloads/solver/matrix';
import { ALONE } from '../../../../main/workloads/solver/ranks';

const counting = (length: number, first = 0) => Float64Array.from({ length }, (_, index) => first + index);

describe('holdings', () => {
  it('take their items of any range, and put them back', () => {
    const some = (max: number) => fc.integer({ min: 1, max });
    fc.assert(
      fc.property(some(9), some(4), fc.nat(30), some(30), some(60), (period, parts, start, length, width) => {
        const range = { start, end: start + length };
        const all = counting(length * width, start * width);
        const restored = new Float64Array(all.length).fill(NaN);
        for (let part = 0; part < parts; part++) {
          const own = shareOf(period, parts, part);
          const owns = (item: number) => item % period >= own.start && item % period < own.end;
          const holding = new Holding(period, own);
          const before = (end: number) => counting(end).filter(owns).length;
          expect(holding.within(range)).toEqual({ start: before(range.start), end: before(range.end) });
          const taken = holding.take(all, range);
          expect(taken.join()).toBe(all.filter((value) => owns(Math.floor(value / width))).join());
          holding.put(taken, restored, range);
        }
        expect(restored.join()).toBe(all.join());
      }),
      { seed: 1, numRuns: 300 },
    );
  });
});

describe('a gathered table', () => {
  it.each([
    [3, 50_000],
    [CHUNK_VALUES + 5, 2],
  ])('of %d × %d comes in few pieces, in either order', (order, columns) => {
    const values = counting(order * columns);
    const table = gathered({ systems: 1, blocks: order, size: 1, order, columns, values }, ALONE, [order, columns]);
    const byColumns = values.map((_, at) => (at % order) * columns + Math.floor(at / order));
    for (const [by, expected] of [
      ['rows', values],
      ['columns', byColumns],
    ] as const) {
      const pieces = [...table.pieces(by)];
      expect(pieces.length).toBeLessThan(5);
      expect(pieces.join() === expected.join(), by).toBe(true);
    }
  });
});

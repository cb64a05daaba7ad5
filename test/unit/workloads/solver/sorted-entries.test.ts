import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sortedTriangle } from '../../../../main/workloads/solver/sorted-entries';

const ROWS = { start: 3, end: 9 };
const index = fc.integer({ min: ROWS.start, max: ROWS.end - 1 });
const entry = fc.tuple(index, index, fc.integer({ min: 1, max: 3 }));
const lowerEntry = entry.map(([i, j, value]) => [Math.max(i, j), Math.min(i, j), value]);
const lowers = fc.uniqueArray(lowerEntry, { selector: ([i, j]) => `${i} ${j}`, minLength: 1, maxLength: 15 });
const lengths = fc.array(fc.nat(4), { maxLength: 9 });

const turned = (entries: number[][]) => entries.map(([i, j, value]) => [j, i, value]);
const whole = (lower: number[][]) => [...lower, ...turned(lower.filter(([i, j]) => i !== j))];
const sorted = (entries: number[][], major = 0) =>
  entries.toSorted((a, b) => a[major] - b[major] || a[1 - major] - b[1 - major]);

function triangleOf(entries: number[][], lengths: number[], general: boolean) {
  const left = [...entries];
  const batches = [...lengths, Infinity].map((length) => {
    const own = left.splice(0, length);
    const [row, column] = [0, 1].map((field) => Int32Array.from(own, (each) => each[field]));
    return { row, column, value: Float64Array.from(own, (each) => each[2]) };
  });
  const triangle = sortedTriangle(batches, ROWS, general);
  const listed = (parts) => parts.flatMap(({ row, column, value }) => [...row].map((i, k) => [i, column[k], value[k]]));
  if (!triangle) return void expect(listed(batches)).toEqual(entries);
  expect(listed(triangle)).toEqual(sorted(listed(triangle), Number(triangle[0].major === 'column')));
  return sorted(listed(triangle));
}

test('takes either triangle or both, by rows or by columns, however the batches fall', () => {
  const property = fc.property(lowers, fc.nat(1), lengths, (lower, major, lengths) => {
    for (const entries of [lower, turned(lower), whole(lower)]) {
      expect(triangleOf(sorted(entries, major), lengths, false)).toEqual(sorted(lower));
    }
    expect(triangleOf(sorted(whole(lower), major), lengths, true)).toEqual(sorted(lower));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('leaves alone a general matrix in which any entry lacks its mirror image, or repeats', () => {
  const property = fc.property(
    lowers,
    entry,
    fc.nat(),
    fc.nat(2),
    fc.nat(1),
    lengths,
    (lower, stray, at, cut, major, lengths) => {
      const entries = sorted(whole(lower).toSpliced(at % lower.length, cut, stray), major);
      const symmetric = String(sorted(entries)) === String(sorted(turned(entries)));
      const distinct = new Set(entries.map(([i, j]) => `${i} ${j}`)).size === entries.length;
      const expected = symmetric && distinct ? sorted(entries.filter(([i, j]) => i >= j)) : undefined;
      expect(triangleOf(entries, lengths, true)).toEqual(expected);
    },
  );
  fc.assert(property, { seed: 2, numRuns: 2000 });
});

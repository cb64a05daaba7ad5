import fc from 'fast-check';
import { expect, test } from 'vitest';
import { forEachPosition, spanOf } from '../../../../main/compute/layout';
import { AccessIndex } from '../../../../main/compute/planner/access-index';
import { mayOverlap, mayRepeatElements, surelyCovers } from '../../../../main/compute/planner/overlap';
import { persistent } from '../../../../main/compute/tensor';

const layout = fc
  .tuple(
    fc.nat(300),
    fc.array(fc.tuple(fc.nat(5), fc.oneof(fc.nat(12), fc.constantFrom(32, 64, 100))), { maxLength: 3 }),
  )
  .map(([offset, dims]) => ({
    offset,
    shape: dims.map(([extent]) => extent),
    strides: dims.map(([, stride]) => stride),
  }));

function elements(view) {
  const all = [];
  forEachPosition(view, (at) => all.push(at));
  return all;
}

test('overlap is exact, and covering and uniqueness are never claimed wrongly', () => {
  const property = fc.property(layout, layout, fc.nat(20), (a, far, shift) => {
    const b = { ...far, offset: a.offset + shift };
    const [first, second] = [new Set(elements(a)), elements(b)];
    expect(mayOverlap(a, b)).toBe(second.some((at) => first.has(at)));
    expect(mayOverlap(b, a)).toBe(mayOverlap(a, b));
    if (surelyCovers(a, b)) expect(second.every((at) => first.has(at))).toBe(true);
    if (!mayRepeatElements(a)) expect(first.size).toBe(elements(a).length);
  });
  fc.assert(property, { seed: 2, numRuns: 3000 });
});

test('slices of a large tensor are told apart exactly, whatever their steps', () => {
  const shape = [1009, 2003, 301, 12];
  const range = fc.record({
    start: fc.nat(11),
    length: fc.integer({ min: 1, max: 2003 }),
    step: fc.integer({ min: 1, max: 7 }),
  });
  const ranges = fc.array(range, { minLength: 4, maxLength: 4 });
  const base = persistent('x', 'float32', shape);
  const viewOf = (each) =>
    each.reduce((view, { start, length, step }, dim) => view.slice(dim, start, start + length, step), base);
  const indices = ({ start, length, step }, dim) =>
    [...Array(shape[dim]).keys()].filter((i) => i >= start && i < start + length && (i - start) % step === 0);
  const property = fc.property(ranges, ranges, (a, b) => {
    const meet = shape.every(
      (_, dim) =>
        new Set([...indices(a[dim], dim), ...indices(b[dim], dim)]).size <
        indices(a[dim], dim).length + indices(b[dim], dim).length,
    );
    expect(mayOverlap(viewOf(a), viewOf(b).permute([3, 1, 0, 2]))).toBe(meet);
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});

test('the index finds every access that overlaps a view', () => {
  const property = fc.property(fc.array(layout, { minLength: 60, maxLength: 120 }), (layouts) => {
    const index = new AccessIndex();
    const accesses = layouts.map((each) => ({ layout: each, end: each.offset + spanOf(each) }));
    for (const access of accesses) index.add(access);
    for (const query of layouts) {
      const near = new Set(index.near(query));
      expect(accesses.filter((access) => mayOverlap(access.layout, query) && !near.has(access))).toEqual([]);
    }
  });
  fc.assert(property, { seed: 4, numRuns: 40 });
});

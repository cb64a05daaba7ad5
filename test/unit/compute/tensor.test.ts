import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Graph } from '../../../main/compute/graph';
import { forEachPosition } from '../../../main/compute/layout';
import { philox } from '../../../main/compute/reference/philox';
import { persistent } from '../../../main/compute/tensor';
import { tryReshape } from '../../../main/compute/view-steps';

function positions(layout) {
  const all = [];
  forEachPosition(layout, (at) => all.push(at));
  return all;
}

test('a view of a view derives from its parent, before and after the base is resized', () => {
  const t1 = persistent('t1', 'float32', [2, 3, 4]);
  const t2 = t1.virtualClone().transpose(0, 1);
  const t3 = t2.virtualClone().transpose(1, 2);
  expect(t2).toMatchObject({ shape: [3, 2, 4], strides: [4, 12, 1] });
  expect(t3).toMatchObject({ shape: [3, 4, 2], strides: [4, 1, 12], storage: t1.storage });
  expect(t3.resizeBase([3, 2, 3])).toMatchObject({ shape: [2, 3, 3], strides: [3, 1, 6], storage: t1.storage });
  expect(t3.slice(1, 1, undefined, 2).resizeBase([1, 2, 7])).toMatchObject({ shape: [2, 3, 1], offset: 1 });
  expect(() => t3.resizeBase([5, 5, 1])).toThrow(/does not fit in the 24 elements of t1/);
});

test('a chain of views may be of any depth', () => {
  let view = persistent('base', 'float32', [2, 3]);
  for (let depth = 0; depth < 50_001; depth++) view = view.transpose();
  expect(view.resizeBase([3, 1]).shape).toEqual([1, 3]);
});

test('a reshape keeps the order of elements, and is refused only when no strides can', () => {
  const steps = fc.array(fc.integer({ min: 1, max: 2 }), { minLength: 3, maxLength: 3 });
  const cases = [fc.shuffledSubarray([0, 1, 2], { minLength: 3 }), steps, fc.nat(20)] as const;
  const property = fc.property(...cases, (order, step, choice) => {
    const view = step.reduce(
      (each, by, dim) => each.slice(dim, 0, undefined, by),
      persistent('x', 'float32', [4, 6, 2]).permute(order),
    );
    const divisors = positions(view)
      .map((_, i) => i + 1)
      .filter((n) => view.size % n === 0);
    const columns = divisors[choice % divisors.length];
    const [wanted, shape] = [positions(view), [view.size / columns, columns]];
    const guess = { offset: 0, shape, strides: [wanted[columns] ?? 0, wanted[1]] };
    const reshaped = tryReshape(view, shape);
    if (reshaped) expect(positions(reshaped)).toEqual(wanted);
    else expect(positions(guess)).not.toEqual(wanted);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('an operation names itself and its operands when they do not suit it', () => {
  const [a, b] = [persistent('a', 'float32', [2, 3]), persistent('b', 'float32', [2, 3])];
  expect(() => new Graph().matmul(a, b)).toThrow(/^matmul: .* a \(float32 \[2, 3\]\), b \(float32 \[2, 3\]\)/);
  expect(() => new Graph().fill(a.broadcast([2, 2, 3]), 1)).toThrow(/must not repeat elements/);
});

test('the generator gives the known answers of Random123', () => {
  expect(philox([0, 0, 0, 0], [0, 0])).toEqual([0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]);
  expect(philox([-1, -1, -1, -1], [-1, -1])).toEqual([0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]);
});

import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runOnce } from '../../../../main/compute/device';
import { readProgram } from '../../../../main/compute/programs/program';
import { ReferenceDevice } from '../../../../main/compute/reference/device';

function valuesOf(text) {
  const { graph, results, problems } = readProgram(text) as any;
  expect(problems).toBeUndefined();
  const device = new ReferenceDevice();
  runOnce(device, graph);
  return Object.fromEntries([...results].map(([name, tensor]) => [name, [...device.read(tensor)]]));
}

test('views may be written in any order, and an operation reads before it writes', () => {
  const text = `
    tensors: {m: {shape: [2, 2], values: [1, 2, 3, 4]}, top: {shape: [2]}}
    views:
      row: {of: flat, slice: {dim: 0, end: -2}}
      flat: {of: same, reshape: [-1]}
      same: {of: m}
      t: {of: m, permute: [1, 0]}
    ops: [{op: matmul, in: [m, t], out: m}, {op: affine, in: row, scale: 2, out: top}]`;
  expect(valuesOf(text)).toEqual({ m: [5, 11, 11, 25], top: [10, 22] });
});

const TENSORS = 'tensors: {abc: {shape: [2, 3]}, tmp: {shape: [2, 3], temporary: true}}\n';

test.for([
  ['ops: [{op: copy, in: [abd], out: abc}]', /No tensor or view is named abd. Did you mean "?abc/],
  ['ops: [{op: add, in: [abc], out: abc}]', /takes 2 inputs/],
  ['ops: [{op: fill, out: abc}]', /needs a "value"/],
  ['ops: [{op: copy, in: [abc], out: abc, value: 1}]', /takes no "value"/],
  ['ops: [{op: copy, in: [tmp], out: abc}]', /tmp is read before it is written/],
  ['ops: [{op: matmul, in: [abc, abc], out: abc}]', /matmul: the shapes must be/],
  ['views: {a: {of: b}, b: {of: a}}', /a is a view of itself/],
  ['views: {abc: {of: tmp}}', /both a tensor and a view/],
  ['views: {v: {of: abc, slice: {dim: 1, end: 4}}}', /does not lie within the 3 entries/],
  ['views: {v: {of: abc, transpose: [0, 2]}}', /no dimension 2/],
  ['views: {v: {of: abc, transpose: [0, 1], reshape: [6]}}', /one step/],
  ['views: {t: {of: abc, transpose: [0, 1]}, v: {of: t, reshape: [6]}}', /Copy it/],
  ['views: {v: {of: abc, broadcast: [99999, 99999, 2, 3]}}', /may have 33,554,432 elements/],
] as const)('%s is refused on its line', ([line, message]) => {
  expect(readProgram(TENSORS + line)).toEqual({ problems: [{ line: 2, message: expect.stringMatching(message) }] });
});

test('a damaged program gives a graph or a problem, never an exception', () => {
  const text = readFileSync('resources/example/programs/view-of-view.yaml', 'utf8');
  const pieces = [
    '',
    '-1',
    '0',
    '1e99',
    '.nan',
    '[]',
    '{}',
    'null',
    't1',
    't3',
    '__proto__',
    'constructor',
    '*a',
    'matmul',
    'sum',
    '99999',
  ];
  const words = [...text.matchAll(/\w+|\[[^\]]*\]/g)].filter(({ index }) => index > text.indexOf('tensors'));
  const edit = fc.tuple(fc.constantFrom(...words), fc.constantFrom(...pieces));
  const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 2 }), (edits) => {
    const damaged = edits
      .sort((a, b) => b[0].index - a[0].index)
      .reduce(
        (sofar, [{ index, 0: word }, piece]) => sofar.slice(0, index) + piece + sofar.slice(index + word.length),
        text,
      );
    const result = readProgram(damaged);
    if ('problems' in result) expect(result.problems[0].message).not.toMatch(/undefined is|Cannot read/);
    else expect(result.graph.nodes).toHaveLength(4);
  });
  fc.assert(property, { seed: 5, numRuns: 500 });
});

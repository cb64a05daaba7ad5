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

test.for([
  ['start: -2', [0, 0, 0, 1, 1]],
  ['start: -99, end: -1, step: 3', [1, 0, 0, 1, 0]],
  ['start: 1, end: 9223372036854775807, step: 2', [0, 1, 0, 1, 0]],
  ['start: null, end: null, step: 4', [1, 0, 0, 0, 1]],
  ['start: 4, end: 2', [0, 0, 0, 0, 0]],
] as const)('the slice %s takes what NumPy takes', ([bounds, a]) => {
  const views = `views: {v: {of: a, slice: {dim: -1, ${bounds}}}}`;
  expect(valuesOf(`tensors: {a: {shape: [5]}}\n${views}\nops: [{op: fill, out: v, value: 1}]`)).toEqual({ a });
});

test('matmul takes vectors as NumPy does', () => {
  const text = `
    tensors: {m: {shape: [2, 2], values: [1, 2, 3, 4]}, v: {shape: [2], values: [1, 10]}, w: {shape: [2]}, s: {shape: []}}
    ops: [{op: matmul, in: [v, m], out: w}, {op: matmul, in: [m, v], out: v}, {op: matmul, in: [v, w], out: s}]`;
  expect(valuesOf(text)).toMatchObject({ w: [31, 42], v: [21, 43], s: [2457] });
});

test('an input that is named twice and overwritten is copied once', () => {
  const { graph } = readProgram('{tensors: {a: {shape: [2, 2]}}, ops: [{op: matmul, in: [a, a], out: a}]}') as any;
  const { dispatches } = new ReferenceDevice().compile(graph).plan;
  expect(dispatches.map(({ operation }) => operation)).toEqual(['copy', 'matmul']);
});

test('a program reads the same with and without an alias, which only the slower of the two parsers takes', () => {
  const text = 'tensors: {no: {shape: [7], values: [010, 0o10, 0x10, 1e3, +.5, 1., -0.0]}, 1.0: {shape: SHAPE}}';
  const plain = valuesOf(text.replace('SHAPE', '[1, 1]'));
  expect(plain).toEqual({ no: [10, 8, 16, 1000, 0.5, 1, -0], 1: [0] });
  expect(valuesOf(text.replace('SHAPE', '[&one 1, *one]'))).toEqual(plain);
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
  ['views: {v: {of: abc, slice: {dim: 1, step: -1}}}', /only run forward/],
  ['ops: [{op: sum, in: [abc], dims: [0], out: tmp}]', /gives \[3\], which does not fit tmp/],
  ['views: {t: {of: tmp, reshape: [3, 2]}}\nops: [{op: sum, in: [abc], dims: [], out: t}]', /does not fit t /],
  ['views: {v: {of: abc, transpose: [0, 2]}}', /no dimension 2/],
  ['views: {v: {of: abc, transpose: [0, 1], reshape: [6]}}', /one step/],
  ['views: {t: {of: abc, transpose: [0, 1]}, v: {of: t, reshape: [6]}}', /Copy it/],
  ['views: {v: {of: abc, broadcast: [99999, 99999, 2, 3]}}', /may have 33,554,432 elements/],
] as const)('%s is refused on its line', ([line, message]) => {
  const text = TENSORS + line;
  expect(readProgram(text)).toEqual({
    problems: [{ line: text.split('\n').length, message: expect.stringMatching(message) }],
  });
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

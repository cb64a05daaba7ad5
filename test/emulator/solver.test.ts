import { expect, test } from 'vitest';
import { Accuracy } from '../../main/workloads/solver/accuracy';
import { BlockSolver } from '../../main/workloads/solver/block-solver';
import {
  blocksOf,
  denseInverse,
  denseSolve,
  randomSystem,
  relativeError,
  seeded,
  storedBlocks,
} from '../support/solver';
import { openEmulated } from './devices';

test.each([3, 13])('a solve in blocks of %d, with its residuals and marginals on the device', (size) => {
  const [a, columns] = [randomSystem(7, size, size), 5];
  const random = seeded(size);
  const b = a.map(() => Array.from({ length: columns }, random));
  const [matrix, rhs] = [storedBlocks([a], size), Float64Array.from(b.flat())];
  const solver = new BlockSolver(openEmulated('H100'), matrix, { columns, marginals: true, hierarchy: 2 });
  solver.load(matrix);
  solver.factor();
  const x = solver.solve(rhs, columns);
  expect(relativeError(x, denseSolve(a, b).x.flat())).toBeLessThan(1e-13);
  expect(solver.multiplies({ absolute: true })).toBe(true);
  expect(new Accuracy(matrix, solver).check(rhs, x, columns).errors[0]).toBeLessThan(1e-15);
  const ones = new Float64Array(a.length).fill(1);
  expect(new Accuracy(matrix, solver).check(ones, solver.solve(ones), 1).errors[0]).toBeLessThan(1e-15);
  expect(relativeError(solver.marginals(), blocksOf(denseInverse(a), size))).toBeLessThan(1e-13);
});

import { expect, test } from 'vitest';
import { inverseNorms } from '../../../../main/workloads/solver/inverse-norm';
import { ALONE } from '../../../../main/workloads/solver/ranks';
import { type Dense, denseInverse, normOf, randomSystem, storedBlocks } from '../../../support/solver';

/** The share of each inverse's norm that is found, and the solves that it takes. */
function estimate(systems: Dense[], size: number) {
  const inverses = systems.map(denseInverse);
  const order = systems[0].length;
  const vector = new Float64Array(systems.length * order);
  let solves = 0;
  const norms = inverseNorms(storedBlocks(systems, size), ALONE, vector, () => {
    solves++;
    const times = (row: number[], system: number) => row.reduce((sum, v, j) => sum + v * vector[system * order + j], 0);
    vector.set(inverses.flatMap((inverse, system) => inverse.map((row) => times(row, system))));
  });
  return { shares: [...norms].map((norm, system) => norm / normOf(inverses[system])), solves };
}

const laplacian = (order: number): Dense =>
  Array.from({ length: order }, (_, i) => Array.from({ length: order }, (_, j) => [2, -1][Math.abs(i - j)] ?? 0));

test('an inverse with no negative entry is measured exactly, in three solves', () => {
  const { shares, solves } = estimate([laplacian(30)], 3);
  expect(shares[0]).toBeCloseTo(1, 12);
  expect(solves).toBe(3);
});

test('the estimate is from below, and mostly exact', () => {
  const shares = Array.from({ length: 200 }, (_, seed) => {
    const size = 1 + (seed % 5);
    return estimate([randomSystem(2 + (seed % 7), size, seed, 10 ** (seed % 6))], size).shares[0];
  });
  expect(Math.max(...shares)).toBeLessThan(1 + 1e-6);
  expect(Math.min(...shares)).toBeGreaterThan(1 / 3);
  expect(shares.filter((share) => share > 0.999).length).toBeGreaterThan(140);
});

test('two rows that nearly repeat each other are found, wherever they lie', () => {
  for (let row = 0; row < 56; row++) {
    const a = laplacian(60).map((line, i) => line.map((_, j) => (i === j ? 1 + (i % 2) / 4 : 0)));
    const other = row + 2 + 2 * (row % 2);
    a[row][other] = a[other][row] = a[row][row] * (1 - 1e-6);
    expect(estimate([a], 4).shares[0], `row ${row}`).toBeCloseTo(1, 6);
  }
});

test('a system that is settled early does not stop the others of its batch', () => {
  for (let seed = 0; seed < 20; seed++) {
    const a = randomSystem(10, 3, seed, 1e4);
    const { shares } = estimate([laplacian(30), a], 3);
    expect(shares[0]).toBeCloseTo(1, 12);
    expect(shares[1]).toBeGreaterThanOrEqual(estimate([a], 3).shares[0]);
  }
});

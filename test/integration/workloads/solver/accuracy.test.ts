import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Device } from '../../../../main/compute/device';
import { openDevice } from '../../../../main/compute/devices';
import { Accuracy } from '../../../../main/workloads/solver/accuracy';
import { BlockSolver, type SolverOptions } from '../../../../main/workloads/solver/block-solver';
import type { HierarchySetting } from '../../../../main/workloads/solver/settings';
import { BACK_ENDS } from '../../../support/devices';
import {
  blocksOf,
  type Dense,
  denseInverse,
  denseSolve,
  normOf,
  randomSystem,
  relativeError,
  seeded,
  storedBlocks,
} from '../../../support/solver';

const HIERARCHIES: HierarchySetting[] = ['auto', 'sequential', 'both-ends', 'cyclic', 2, [3, 1]];

describe.for(BACK_ENDS)('the solver on $kind', { timeout: 120_000 }, ({ kind, absent }) => {
  const test = it.skipIf(absent);
  let device: Device;
  beforeAll(async () => void (absent || (device = await openDevice(kind, { precision: 'float64' }))), 120_000);
  afterAll(() => device?.close());

  function factored(systems: Dense[], size: number, options: SolverOptions = {}) {
    const matrix = storedBlocks(systems, size);
    const solver = new BlockSolver(device, matrix, options);
    solver.load(matrix);
    solver.factor();
    return { matrix, solver };
  }

  function compare(a: Dense, size: number, options: SolverOptions, tolerance = 1e-12) {
    const { columns = 1 } = options;
    const random = seeded(a.length);
    const b = a.map(() => Array.from({ length: columns }, random));
    const expected = denseSolve(a, b);
    const { solver } = factored([a], size, options);
    const label = `${a.length / size} × ${size}, ${JSON.stringify(options)}`;
    expect(relativeError(solver.solve(Float64Array.from(b.flat()), columns), expected.x.flat()), label).toBeLessThan(
      tolerance,
    );
    expect(Math.abs(solver.pivots().logDeterminant[0] - expected.logDeterminant), label).toBeLessThan(
      tolerance * a.length,
    );
    if (options.marginals)
      expect(relativeError(solver.marginals(), blocksOf(denseInverse(a), size)), label).toBeLessThan(tolerance);
  }

  test('agrees with a dense solve for every small number of blocks, hierarchy and number of partitions', () => {
    for (let blocks = 1; blocks <= (kind === 'vulkan' ? 9 : 17); blocks++) {
      const a = randomSystem(blocks, 2, blocks);
      for (const [index, hierarchy] of HIERARCHIES.entries()) {
        compare(a, 2, { hierarchy, marginals: true });
        compare(a, 2, { hierarchy, partitions: 2 + ((blocks + index) % 4), marginals: kind !== 'vulkan' });
      }
    }
  });

  test('agrees for every kernel, precision and number of right-hand sides', () => {
    for (const size of kind === 'vulkan' ? [5, 17] : [1, 3, 4, 5, 6, 7, 8, 9, 13, 16, 17, 27, 32, 33, 50]) {
      const a = randomSystem(size > 8 ? 6 : 31, size, size);
      compare(a, size, { hierarchy: 2, marginals: true });
      compare(a, size, { hierarchy: 'both-ends', columns: 2 + (size % 3) * 9, marginals: true });
      compare(a, size, { hierarchy: 2, precision: 'float32', columns: 1 + (size % 2) * 40, marginals: true }, 1e-4);
    }
  });

  test.for([1e4, 1e8, 1e12])(
    'is backward stable without refinement at a condition of %d, and estimates it',
    (condition) => {
      for (const size of [3, 12, 35]) {
        const a = randomSystem(size > 3 ? 4 : 14, size, 7, condition / 10);
        const inverse = denseInverse(a);
        const truth = normOf(a) * normOf(inverse);
        expect(truth).toBeGreaterThan(condition / 10);
        for (const hierarchy of ['sequential', 'cyclic'] as const) {
          const { matrix, solver } = factored([a], size, { hierarchy });
          const b = Float64Array.from(a, (row) => row.reduce((sum, entry) => sum + entry));
          const x = solver.solve(b);
          const residual = a.map((row, i) => Math.abs(row.reduce((sum, entry, j) => sum - entry * x[j], b[i])));
          expect(Math.max(...residual) / normOf(a)).toBeLessThan(2e-15);
          expect(
            relativeError(
              x,
              b.map(() => 1),
            ),
          ).toBeLessThan(truth * 1e-15);
          const estimate = new Accuracy(matrix, solver).condition().conditions[0];
          expect([estimate > truth / 4, estimate < truth * 1.1]).toEqual([true, true]);
          expect(relativeError(solver.marginals(), blocksOf(inverse, size))).toBeLessThan(truth * 1e-15);
        }
      }
    },
  );

  test('measures the backward error of a wrong answer, for few right-hand sides and for many', () => {
    for (const [blocks, columns, options] of [
      [1, 5, {}],
      [6, 1, {}],
      [6, 1, { partitions: 3 }],
      [6, 1, { partitions: 6 }],
      [6, 1, { partitions: 2, precision: 'float32' }],
      [6, 3, {}],
      [6, 9, {}],
      [6, 9, { partitions: 2 }],
      [6, 9, { precision: 'float32' }],
    ] as [number, number, SolverOptions][]) {
      const systems = [1, 2].map((seed) => randomSystem(blocks, 5, seed));
      const random = seeded(columns);
      const [x, b] = [0, 1].map(() => systems.map((a) => a.map(() => Array.from({ length: columns }, random))));
      const residuals = systems.map((a, s) =>
        a.map((row, i) => b[s][i].map((side, c) => row.reduce((rest, entry, j) => rest - entry * x[s][j][c], side))),
      );
      const most = (table: Dense, c: number) => Math.max(...table.map((row) => Math.abs(row[c])));
      const expected = systems.map((a, s) =>
        Math.max(...b[s][0].map((_, c) => most(residuals[s], c) / (normOf(a) * most(x[s], c) + most(b[s], c)))),
      );
      const { matrix, solver } = factored(systems, 5, { columns, ...options });
      const [flatB, flatX] = [b, x].map((values) => Float64Array.from(values.flat(2)));
      const { residual, errors } = new Accuracy(matrix, solver).check(flatB, flatX, columns);
      expect(relativeError(residual, residuals.flat(2))).toBeLessThan(1e-14);
      expect(relativeError(errors, expected)).toBeLessThan(1e-14);
    }
  });

  test('inverts the systems of a batch apart, also in partitions', () => {
    for (const size of [2, 7, 11]) {
      const systems = Array.from({ length: 9 }, (_, index) => randomSystem(7, size, index));
      const expected = systems.flatMap((a) => [...blocksOf(denseInverse(a), size)]);
      for (const partitions of [1, 3]) {
        const { solver } = factored(systems, size, { partitions, marginals: true });
        expect(relativeError(solver.marginals(), expected)).toBeLessThan(1e-12);
      }
    }
  });

  test('names the row at which each system of a batch fails, and solves the others', () => {
    for (const size of [2, 11]) {
      const systems = Array.from({ length: 10 }, (_, index) => randomSystem(9, size, index));
      const rows = systems.slice(1).map((a, block) => ((a[block * size + 1][block * size + 1] = -1), block * size + 2));
      for (const options of [{ hierarchy: 2 }, { hierarchy: 'both-ends' }, { partitions: 3 }] as SolverOptions[]) {
        const { solver } = factored(systems, size, options);
        expect([...solver.pivots().failedRow]).toEqual([0, ...rows]);
        const x = solver.solve(new Float64Array(90 * size).fill(1)).subarray(0, 9 * size);
        expect(
          relativeError(
            x,
            denseSolve(
              systems[0],
              systems[0].map(() => [1]),
            ).x.flat(),
          ),
        ).toBeLessThan(1e-12);
      }
    }
  });

  test('refactors with no new plan or memory, and repeats bit for bit', () => {
    const [first, second] = [randomSystem(12, 3, 1), randomSystem(12, 3, 2)];
    const ones = new Float64Array(36).fill(1);
    const { matrix, solver } = factored([first], 3, { hierarchy: 2 });
    const [before, held] = [solver.solve(ones), device.memory.bytes];
    solver.load(storedBlocks([second], 3));
    solver.factor();
    expect(
      relativeError(
        solver.solve(ones),
        denseSolve(
          second,
          second.map(() => [1]),
        ).x.flat(),
      ),
    ).toBeLessThan(1e-12);
    solver.load(matrix);
    solver.factor();
    expect([solver.solve(ones), device.memory.bytes]).toEqual([before, held]);
  });

  test('plans at most twice the dense blocks of working memory, and refuses what cannot fit', () => {
    for (const [blocks, size] of [
      [1009, 3],
      [4096, 4],
      [503, 8],
      [211, 13],
      [64, 32],
    ]) {
      const dense = 16 * blocks * size ** 2;
      expect(
        new BlockSolver(device, { systems: 1, blocks, size }).plannedBytes - dense - 16 * blocks * size,
      ).toBeLessThanOrEqual(2 * dense);
    }
    expect(() => new BlockSolver(device, { systems: 1, blocks: 1e6, size: 1000 })).toThrow(
      /too large: it needs .* TiB/,
    );
    expect(() => new BlockSolver(device, { systems: 1, blocks: 2, size: 200_000 })).toThrow('band is too wide');
  });
});

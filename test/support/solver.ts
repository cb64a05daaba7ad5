// Seeded systems, and a dense solve that shares nothing with the solver.
import { inMemory } from '../../main/formats/arrays';
import { StoredBlocks } from '../../main/workloads/solver/stored-blocks';

export type Dense = number[][];

export function seeded(seed: number) {
  let state = seed * 7919 + 13;
  return () => (state = (state * 48271) % 2147483647) / 1073741823.5 - 1;
}

/**
 * L Lᵀ for a block-bidiagonal L. With `condition`, one pivot of L in every block shrinks to condition^(-1/2): whole
 * columns are scaled, so the rows stay of one size and no diagonal scaling would undo it.
 */
export function randomSystem(blocks: number, size: number, seed: number, condition = 1): Dense {
  const random = seeded(seed);
  const order = blocks * size;
  const scales = Array.from({ length: order }, (_, j) => (j % size === size - 2 ? condition ** -0.5 : 1));
  const l = scales.map((_, i) =>
    scales.map((scale, j) => {
      if (j > i || Math.floor(i / size) - Math.floor(j / size) > 1) return 0;
      return scale * (i === j ? 1.5 + random() / 4 : random() / Math.sqrt(2 * size));
    }),
  );
  return l.map((row) => l.map((other) => row.reduce((sum, entry, k) => sum + entry * other[k], 0)));
}

/** Gauss-Jordan elimination with partial pivoting. */
export function denseSolve(a: Dense, b: Dense): { x: Dense; logDeterminant: number } {
  const rows = a.map((row, i) => [...row, ...b[i]]);
  let logDeterminant = 0;
  for (let k = 0; k < a.length; k++) {
    const best = rows.reduce((most, row, i) => (i > k && Math.abs(row[k]) > Math.abs(rows[most][k]) ? i : most), k);
    [rows[k], rows[best]] = [rows[best], rows[k]];
    const pivot = rows[k][k];
    logDeterminant += Math.log(Math.abs(pivot));
    rows[k] = rows[k].map((entry) => entry / pivot);
    for (const [i, row] of rows.entries()) {
      const multiple = row[k];
      if (i !== k && multiple !== 0) for (let j = k; j < row.length; j++) row[j] -= multiple * rows[k][j];
    }
  }
  return { x: rows.map((row) => row.slice(a.length)), logDeterminant };
}

export const denseInverse = (a: Dense) =>
  denseSolve(
    a,
    a.map((row, i) => row.map((_, j) => Number(i === j))),
  ).x;

export const normOf = (a: Dense) => Math.max(...a.map((row) => row.reduce((sum, entry) => sum + Math.abs(entry), 0)));

/** The blocks on the diagonal, or `below` it by one, as flat values. */
export function blocksOf(a: Dense, size: number, below = 0): number[] {
  return a.slice(below * size).flatMap((row, i) => row.slice(i - (i % size), i - (i % size) + size));
}

export function blockArrays(systems: Dense[], size: number, batched = systems.length > 1) {
  const [diagonal, lower] = [0, 1].map((below) => ({
    shape: [...(batched ? [systems.length] : []), systems[0].length / size - below, size, size],
    values: Float64Array.from(systems.flatMap((a) => blocksOf(a, size, below))),
  }));
  return { diagonal, lower };
}

export function storedBlocks(systems: Dense[], size: number) {
  const { diagonal, lower } = blockArrays(systems, size);
  return new StoredBlocks(inMemory('diagonal', diagonal), inMemory('lower', lower));
}

export function matrixMarket(a: Dense, symmetry = 'symmetric') {
  const entries = a.flatMap((row, i) =>
    row.flatMap((entry, j) =>
      entry === 0 || (j > i && symmetry === 'symmetric') ? [] : [`${i + 1} ${j + 1} ${entry}`],
    ),
  );
  return `%%MatrixMarket matrix coordinate real ${symmetry}\n${a.length} ${a[0].length} ${entries.length}\n${entries.join('\n')}\n`;
}

/** The largest difference, as a share of the largest expected value. */
export function relativeError(actual: ArrayLike<number>, expected: ArrayLike<number>) {
  if (actual.length !== expected.length) return Infinity;
  const largest = (values: number[]) => values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
  return largest(Array.from(expected, (value, i) => value - actual[i])) / largest(Array.from(expected));
}

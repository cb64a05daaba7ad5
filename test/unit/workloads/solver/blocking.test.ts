import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseMatrixMarket } from '../../../../main/formats/matrix-market';
import { chooseBlocks, SparseBlocks } from '../../../../main/workloads/solver/blocking';
import { poissonProblem } from '../../../../main/workloads/solver/examples';
import { toSymmetric } from '../../../../main/workloads/solver/sparse';
import { blocksOf, type Dense, matrixMarket, randomSystem } from '../../../support/solver';

const sparse = async (text: string) => toSymmetric(await parseMatrixMarket([Buffer.from(text)], 'A.mtx'), 'A.mtx');

function withEdges(order: number, edges: [number, number][]): Dense {
  const a = Array.from({ length: order }, (_, i) => Array.from({ length: order }, (_, j): number => (i === j ? 9 : 0)));
  for (const [i, j] of edges) if (i !== j) a[i][j] = a[j][i] = -1;
  return a;
}

describe('finding blocks', () => {
  it('gives the smallest size that fits, and reorders only for a smaller one', async () => {
    const edges = fc.array(fc.tuple(fc.nat(22), fc.nat(22)), { maxLength: 12 });
    await fc.assert(
      fc.asyncProperty(edges, async (pairs) => {
        const matrix = await sparse(matrixMarket(withEdges(23, pairs)));
        const fits = (size: number, place = (row: number) => row) =>
          pairs.every(([i, j]) => Math.abs(Math.floor(place(i) / size) - Math.floor(place(j) / size)) < 2);
        let smallest = 1;
        while (!fits(smallest)) smallest++;
        expect(chooseBlocks(matrix, { reorder: false })).toEqual({ size: smallest });
        const { size, position } = chooseBlocks(matrix, { reorder: true });
        expect(size < smallest).toBe(position !== undefined);
        if (position) expect([new Set(position).size, fits(size, (row) => position[row])]).toEqual([23, true]);
      }),
      { seed: 5, numRuns: 200 },
    );
  });

  it('turns a shuffled path into blocks of one, and leaves a grid as it is', async () => {
    const path = Array.from({ length: 40 }, (_, at): [number, number] => [(at * 17 + 5) % 41, (at * 17 + 22) % 41]);
    expect(chooseBlocks(await sparse(matrixMarket(withEdges(41, path))), { reorder: true }).size).toBe(1);
    expect(chooseBlocks(await sparse(poissonProblem(12).matrixMarket), { reorder: true })).toEqual({ size: 12 });
  });

  it('names an entry outside the blocks that the user chose', async () => {
    const matrix = await sparse(matrixMarket(withEdges(9, [[6, 1]])));
    expect(() => chooseBlocks(matrix, { blockSize: 2, reorder: true })).toThrow(
      /Entry \(7, 2\) lies outside.* fits is 4/,
    );
  });

  it('makes any range of dense blocks, and pads the last with the identity', async () => {
    const a = randomSystem(4, 3, 1).map((row, i) => row.map((entry, j) => (i > 9 || j > 9 ? Number(i === j) : entry)));
    const blocks = new SparseBlocks(await sparse(matrixMarket(a.slice(0, 10).map((row) => row.slice(0, 10)))), {
      size: 3,
    });
    const { diagonal, lower } = blocks.read({ start: 1, end: 4 });
    expect([...diagonal]).toEqual(blocksOf(a, 3).slice(9));
    expect([...lower]).toEqual([...blocksOf(a, 3, 1).slice(9), ...Array(9).fill(0)]);
  });
});

describe('symmetry', () => {
  const file = (symmetry: string, ...entries: string[]) =>
    [
      `%%MatrixMarket matrix coordinate real ${symmetry}`,
      `2 2 ${entries.length + 2}`,
      '1 1 4',
      '2 2 4',
      ...entries,
    ].join('\n');

  it.each([
    ['symmetric', ['2 1 1']],
    ['symmetric', ['1 2 1']],
    ['symmetric', ['2 1 1', '1 2 1']],
    ['symmetric', ['2 1 0.25', '2 1 0.75']],
    ['general', ['2 1 1', '1 2 1.0000000000000002']],
  ])('reads a %s file with %j as one matrix', async (symmetry, entries) => {
    const blocks = new SparseBlocks(await sparse(file(symmetry, ...entries)), { size: 2 });
    expect([...blocks.read({ start: 0, end: 1 }).diagonal]).toEqual([4, 1, 1, 4]);
  });

  it('names an entry that breaks it', async () => {
    await expect(sparse(file('general', '2 1 1', '1 2 1.000001'))).rejects.toThrow(
      'entry (2, 1) is 1, but entry (1, 2) is 1.000001',
    );
    await expect(sparse(file('general', '1 2 3'))).rejects.toThrow('entry (2, 1) is 0, but entry (1, 2) is 3');
  });
});

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type CoordinateMatrix, emptyEntries } from '../../../../main/formats/entries';
import { chooseBlocks } from '../../../../main/workloads/solver/blocking';
import { poissonProblem } from '../../../../main/workloads/solver/examples';
import { ownerOf, shareOf } from '../../../../main/workloads/solver/matrix';
import { ALONE } from '../../../../main/workloads/solver/ranks';
import { shareEntries } from '../../../../main/workloads/solver/sparse-blocks';
import { blocksOf, type Dense, matrixMarket, randomSystem } from '../../../support/solver';

/** A clean coordinate file, with a batch for each entry. */
function sparse(text: string): CoordinateMatrix {
  const [banner, [rows, columns], ...lines] = text
    .trim()
    .split('\n')
    .map((line) => line.split(' '));
  const batches = lines.map(([i, j, value]) => {
    const entry = emptyEntries(1);
    [entry.row[0], entry.column[0], entry.value[0]] = [+i - 1, +j - 1, +value];
    return entry;
  });
  return { rows: +rows, columns: +columns, symmetry: banner[4] as 'general', batches };
}

const inBlocks = (text: string, size: number, position?: Int32Array) =>
  shareEntries(sparse(text), { size, position }, ALONE, { source: 'A.mtx' });

function withEdges(order: number, edges: [number, number][]): Dense {
  const a = Array.from({ length: order }, (_, i) => Array.from({ length: order }, (_, j): number => (i === j ? 9 : 0)));
  for (const [i, j] of edges) if (i !== j) a[i][j] = a[j][i] = -1;
  return a;
}

describe('finding blocks', () => {
  it('gives the smallest size that fits, and reorders only for a smaller one', () => {
    const edges = fc.array(fc.tuple(fc.nat(22), fc.nat(22)), { maxLength: 12 });
    fc.assert(
      fc.property(edges, (pairs) => {
        const matrix = sparse(matrixMarket(withEdges(23, pairs)));
        const fits = (size: number, place = (row: number) => row) =>
          pairs.every(([i, j]) => Math.abs(Math.floor(place(i) / size) - Math.floor(place(j) / size)) < 2);
        let smallest = 1;
        while (!fits(smallest)) smallest++;
        expect(chooseBlocks(matrix, ALONE, { reorder: false })).toEqual({ size: smallest });
        const { size, position } = chooseBlocks(matrix, ALONE, { reorder: true });
        expect(size < smallest).toBe(position !== undefined);
        if (position) expect([new Set(position).size, fits(size, (row) => position[row])]).toEqual([23, true]);
      }),
      { seed: 5, numRuns: 200 },
    );
  });

  it('turns a shuffled path into blocks of one, and leaves a grid as it is', () => {
    const path = Array.from({ length: 40 }, (_, at): [number, number] => [(at * 17 + 5) % 41, (at * 17 + 22) % 41]);
    expect(chooseBlocks(sparse(matrixMarket(withEdges(41, path))), ALONE, { reorder: true }).size).toBe(1);
    expect(chooseBlocks(sparse(poissonProblem(12).matrixMarket), ALONE, { reorder: true })).toEqual({ size: 12 });
  });

  it('refuses a search for an order that memory cannot hold', () => {
    const matrix = { ...sparse(matrixMarket(withEdges(9, [[8, 0]]))), rows: 2 ** 40 };
    expect(() => chooseBlocks(matrix, ALONE, { reorder: true })).toThrow(/Reordering needs 36.0 TiB.*--no-reorder/);
  });

  it('names an entry outside the blocks that the user chose', () => {
    const matrix = sparse(matrixMarket(withEdges(9, [[6, 1]])));
    expect(() => chooseBlocks(matrix, ALONE, { blockSize: 2, reorder: true })).toThrow(
      /Entry \(7, 2\) lies outside.* fits is 4/,
    );
  });

  it('takes no notice of zeros that are listed', () => {
    const matrix = sparse(matrixMarket(withEdges(9, [[6, 1]])).replace('7 2 -1', '7 2 0'));
    expect(chooseBlocks(matrix, ALONE, { reorder: true })).toEqual({ size: 1 });
  });

  it("finds each block's owner", () => {
    const shares = fc.property(fc.integer({ min: 1, max: 1024 }), fc.nat(1e9), fc.nat(), (parts, more, pick) => {
      const [blocks, block] = [parts + more, pick % (parts + more)];
      const { start, end } = shareOf(blocks, parts, ownerOf(blocks, parts, block));
      expect([start <= block, block < end]).toEqual([true, true]);
    });
    fc.assert(shares, { seed: 6 });
  });

  it('makes any range of dense blocks, and pads the last with the identity', () => {
    const a = randomSystem(4, 3, 1).map((row, i) => row.map((entry, j) => (i > 9 || j > 9 ? Number(i === j) : entry)));
    const blocks = inBlocks(matrixMarket(a.slice(0, 10).map((row) => row.slice(0, 10))), 3);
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
  ])('reads a %s file with %j as one matrix', (symmetry, entries) => {
    const blocks = inBlocks(file(symmetry, ...entries), 2);
    expect([...blocks.read({ start: 0, end: 1 }).diagonal]).toEqual([4, 1, 1, 4]);
  });

  it('sums entries that repeat and mirrors those above, in a file of any order', () => {
    const entries = fc.array(fc.tuple(fc.nat(3), fc.nat(3), fc.integer({ min: -2, max: 2 })), { minLength: 1 });
    const order = fc.constantFrom([0, 1], [1, 0], [2, 2]);
    const property = fc.property(entries, order, fc.boolean(), (drawn, [major, minor], above) => {
      const listed = drawn
        .map(([i, j, value]) => (above === i < j ? [i, j, value] : [j, i, value]))
        .sort((a, b) => a[major] - b[major] || a[minor] - b[minor]);
      const a = [0, 1, 2, 3].map(() => [0, 0, 0, 0]);
      for (const [i, j, value] of listed) a[j][i] = a[i][j] += value;
      const lines = listed.map(([i, j, value]) => `${i + 1} ${j + 1} ${value}`);
      const matrix = inBlocks(['% matrix coordinate real symmetric', '4 4', ...lines].join('\n'), 2);
      const { diagonal, lower } = matrix.read({ start: 0, end: 2 });
      expect([...diagonal, ...lower]).toEqual([...blocksOf(a, 2), ...blocksOf(a, 2, 1), 0, 0, 0, 0]);
    });
    fc.assert(property, { seed: 8, numRuns: 400 });
  });

  it('names an entry that breaks it', () => {
    expect(() => inBlocks(file('general', '2 1 1', '1 2 1.000001'), 2)).toThrow(
      'entry (2, 1) is 1, but entry (1, 2) is 1.000001',
    );
    expect(() => inBlocks(file('general', '1 2 3'), 2)).toThrow('entry (2, 1) is 0, but entry (1, 2) is 3');
  });

  it("keeps the user's lower entry, and names it, when rows change places", () => {
    const swapped = (...entries: string[]) => inBlocks(file('general', ...entries), 2, Int32Array.of(1, 0));
    expect([...swapped('2 1 1', '1 2 1.0000000000000002').read({ start: 0, end: 1 }).diagonal]).toEqual([4, 1, 1, 4]);
    expect(() => swapped('2 1 1', '1 2 3')).toThrow('entry (2, 1) is 1, but entry (1, 2) is 3');
  });
});

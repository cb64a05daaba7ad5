import { expect, test } from 'vitest';
import { execute } from '../../../support/loopback';

const RANK = ['--import', 'tsx', 'test/support/training-rank.ts'];
const MPIRUN = ['--allow-run-as-root', '--oversubscribe', '--mca', 'btl', 'self,vader', '-n', '3'];

const records = ({ stdout }) =>
  stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .sort((a, b) => a.rank - b.rank);

// Each result is [values, gradient]. The partitions own nodes [1, 3], [0, 4] and [2], and edges [0, 1, 5], [2, 3], [4].
test.concurrent('feature operations and their gradients among three ranks, one with an empty halo', async () => {
  const ranks = records(await execute('mpirun', [...MPIRUN, process.execPath, ...RANK, 'ranks']));
  const results = (name) => ranks.map((rank) => rank[name].map((values) => values.join(' ')).join(' | '));
  expect(results('selected')).toEqual(['1 3 | 0 100 0 101 0', '10 14 | 200 0 0 0 201', '22 | 0 0 300 0 0']);
  expect(results('scattered')).toEqual(['11 13 | 0 0 0 0 0', '10 14 | 200 100 300 101 201', '12 | 0 0 0 0 0']);
  // Node 0 feeds two edges of partition 0, and travels once. Node 4 feeds only an interior edge, so no table has it.
  expect(results('table')).toEqual(['1 0 | 100 200', '3 | 101 0', '2 | 300']);
  expect(ranks.map(({ src }) => src.join(' '))).toEqual(['1 1 0', '1 0', '0']);
  expect(results('everywhere')).toEqual(['0 1 2 3 4 | 603 609', '0 1 2 3 4 | 600 612', '0 1 2 3 4 | 606']);
  expect(results('edgesOnRoot')).toEqual([' | 200 201 205', '0 1 2 3 4 5 | 202 203', ' | 204']);
});

test.concurrent('feature operations and their gradients with three partitions in one process', async () => {
  const [all] = records(await execute(process.execPath, RANK));
  const result = (name) => all[name].map((values) => values.join(' ')).join(' | ');
  expect(result('selected')).toBe('1 3 0 4 2 | 102 100 104 101 103');
  expect(result('scattered')).toBe(result('selected'));
  expect(result('table')).toBe('1 0 4 3 2 | 100 103 101 102 104');
  expect(all.src).toEqual([1, 1, 0, 2, 3, 4]);
  expect(result('everywhere')).toBe('0 1 2 3 4 | 101 103 100 104 102');
  expect(result('edgesOnRoot')).toBe('0 1 2 3 4 5 | 100 101 105 102 103 104');
});

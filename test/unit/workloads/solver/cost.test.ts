import { expect, test } from 'vitest';
import { devicesFor } from '../../../../main/workloads/solver/cost';

const first = (blocks, size, options = {}) =>
  devicesFor({ systems: 1, blocks, size }, { columns: 1, marginals: false, threads: 16, ...options })[0];

test('a command opens a GPU only for work that outlasts its start', () => {
  expect([first(50, 4), first(1_000_000, 4), first(8192, 32)]).toEqual(['cpu', 'cpu', 'cpu']);
  expect([first(1024, 512), first(8192, 32, { columns: 5000 })]).toEqual(['cuda', 'cuda']);
});

test('fewer cores and marginals both count for the GPU', () => {
  const choices = [{}, { threads: 1 }, { marginals: true }].map((options) => first(1024, 256, options));
  expect(choices).toEqual(['cpu', 'cuda', 'cuda']);
});

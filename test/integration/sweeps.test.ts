import { expect, test } from 'vitest';
import { scratchFolder } from '../support/cli';
import { eventually } from '../support/loopback';
import { MATRIX, TINY_TRAINING, workbench } from '../support/runs';

test('each point of a sweep has its own state, reason and results', async () => {
  const { api, write, start, finish } = workbench(scratchFolder());
  write('good.mtx', MATRIX);
  write('bad.mtx', MATRIX.replace('2 2 2', '2 2 -2'));
  const workload = { kind: 'solve', matrix: '{{name}}.mtx' };
  const { id, state } = await finish(start({ sweep: { name: ['bad', 'good'] }, groups: [{ workload }] }));
  expect(state).toBe('failed');

  const [bad, good] = await api.sweeps.points({ id });
  expect(bad).toMatchObject({ name: 'name=bad', state: 'failed', reason: expect.stringMatching(/positive definite/) });
  expect(good).toMatchObject({ id: `${id}/1`, kind: 'solve', state: 'completed', reason: undefined });
  expect(good.summary!.logDeterminant).toBeCloseTo(Math.log(4), 12);
  const { values } = await api.solver.series({ id: good.id, system: 0, column: 0 });
  expect(values[1]).toBeCloseTo(2, 12);
  await expect(api.runs.follow({ id: `${id}/2` })).rejects.toThrow('has no point 2');
  await expect(api.runs.remove({ id: good.id })).rejects.toThrow('is not a run id');
});

test("a sweep's progress counts its points, and cancelling tells those that began from the rest", async () => {
  const { api, start } = workbench(scratchFolder());
  const workload = { kind: 'train', overrides: TINY_TRAINING, steps: '{{steps}}' };
  const { id } = await start({ sweep: { steps: [2, 1_000_000, 3] }, groups: [{ workload }] });
  await eventually('a step of point 1', async () => (await api.sweeps.points({ id }))[1].progress?.done);
  const { progress } = await api.runs.get({ id });
  expect(progress).toMatchObject({ total: 3, label: '1 of 3 points' });
  expect(Math.floor(progress!.done)).toBe(1);

  const steps: unknown[] = [];
  const onEvent = ({ events }) => steps.push(...events.filter(({ name }) => name === 'loss'));
  await Promise.all([api.runs.follow({ id: `${id}/0` }, { onEvent }), api.runs.cancel({ id })]);
  expect(steps).toHaveLength(2);
  const points = await api.sweeps.points({ id });
  expect(points.map(({ state, reason }) => [state, reason])).toEqual([
    ['completed', undefined],
    ['cancelled', 'You cancelled it.'],
    ['cancelled', 'The sweep ended before this point began.'],
  ]);
});

import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { explainHazards } from '../../../../main/compute/inspection/explain';
import { parseStoredPlan } from '../../../../main/compute/inspection/stored-plan';
import { chromeTrace } from '../../../../main/compute/inspection/trace';
import { planGraph, schedule } from '../../../../main/compute/planner/planner';
import { readProgram } from '../../../../main/compute/programs/program';
import { ReferenceDevice } from '../../../../main/compute/reference/device';
import { randomProgram } from '../../../support/random-programs';

const planOf = ({ graph }: any) => planGraph(graph, new ReferenceDevice().info).plan;
const example = (name) => planOf(readProgram(readFileSync(`resources/example/programs/${name}.yaml`, 'utf8')));

test('a barrier names its two operations, the hazard, the bytes and the chain of views', () => {
  const [first] = explainHazards(example('view-of-view'), { barrier: 1 }, 1).hazards;
  expect(first).toMatchObject({ kind: 'read-after-write', storage: 't1', bytes: 48, exact: true, critical: true });
  expect([first.from.operation, first.to.operation]).toEqual(['fill', 'copy']);
  expect(first.to.views.map(({ name, step }) => [name, step])).toEqual([
    ['t1', undefined],
    ['t2', 'transpose(0, 1)'],
    ['t3', 'transpose(1, 2)'],
  ]);
});

test('the per-view policy misses the write-after-write of crossing views', () => {
  const { hazards } = explainHazards(schedule(example('write-after-write'), 'per-view'), 'missed', 9);
  expect(hazards).toMatchObject([0, 1].map(() => ({ kind: 'write-after-write', bytes: 8, missed: true })));
});

test('a stored plan comes back as it ran, and a damaged one is refused', () => {
  const plan = planOf(randomProgram(3, 80));
  const text = JSON.stringify(plan);
  expect(parseStoredPlan(text, 'plan.json')).toEqual(plan);
  for (const damaged of [
    text.slice(0, -9),
    text.replace('"format":1', '"format":2'),
    text.replace('"parent":0', '"parent":1'),
  ]) {
    expect(() => parseStoredPlan(damaged, 'plan.json')).toThrow(/^plan.json is not a whole plan of format 1/);
  }
});

test('in a trace, the dispatches of a level have a track each, and the next level follows the slowest', () => {
  const { traceEvents } = JSON.parse(chromeTrace([{ ...example('write-after-write'), milliseconds: [1, 3, 2] }]));
  const slices = traceEvents.filter(({ ph }) => ph === 'X').map(({ tid, ts, dur }) => [tid, ts, dur]);
  expect(slices).toEqual([
    [0, 0, 1000],
    [1, 0, 3000],
    [0, 3000, 2000],
  ]);
  expect(traceEvents.filter(({ cat }) => cat === 'barrier')).toMatchObject([{ ts: 3000 }]);
});

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CaseData } from '../../../../main/compute/conformance/case';
import { Graph } from '../../../../main/compute/graph';
import { dependencies } from '../../../../main/compute/planner/edges';
import { arenaBuffers } from '../../../../main/compute/planner/memory';
import { planGraph, schedule } from '../../../../main/compute/planner/planner';
import { ReferenceDevice } from '../../../../main/compute/reference/device';
import { persistent } from '../../../../main/compute/tensor';
import { faultsOf, fewestBarriers } from '../../../support/plan-checker';
import { randomProgram } from '../../../support/random-programs';

const planOf = (graph, options?) => planGraph(graph, new ReferenceDevice().info, options).plan;

describe('random programs, by brute force', () => {
  const graphs = Array.from({ length: 150 }, (_, seed) => randomProgram(seed, 10 + (seed % 5) * 12).graph);
  const plans = graphs.map((graph) => planOf(graph));

  test('levelled plans are safe and have the fewest barriers, which the critical path proves', () => {
    for (const plan of plans) {
      expect(faultsOf(plan)).toEqual([]);
      expect(plan.barriers).toBe(fewestBarriers(plan));
      expect(plan.criticalPath.map((index) => plan.dispatches[index].level)).toEqual([...plan.levels.keys()]);
      expect(plan.memory.arenaBytes).toBeGreaterThanOrEqual(plan.memory.peakLiveBytes);
    }
  });

  test('the edges of a CUDA graph suffice without barriers, and hazards alone would not', () => {
    for (const plan of plans) expect(faultsOf(plan, dependencies(plan) ?? [])).toEqual([]);
    const hazardsOnly = (plan) =>
      plan.dispatches.map((_, index) => plan.hazards.filter(({ to }) => to === index).map(({ from }) => from));
    expect(plans.some((plan) => faultsOf(plan, hazardsOnly(plan)).length > 0)).toBe(true);
  });

  test('the other policies are safe, except per-view, which reports what it misses', () => {
    for (const [seed, plan] of plans.slice(0, 30).entries()) {
      for (const safe of [
        schedule(plan, 'conservative'),
        schedule(plan, 'serial'),
        planOf(graphs[seed], { footprints: 'intervals' }),
      ]) {
        expect([...faultsOf(safe), ...safe.missed]).toEqual([]);
        expect(safe.barriers).toBeGreaterThanOrEqual(plan.barriers);
      }
      const buggy = schedule(plan, 'per-view');
      expect(buggy.missed.length > 0).toBe(faultsOf(buggy).length > 0);
    }
    expect(schedule(plans[4], 'per-view').missed).not.toEqual([]);
  });

  test('where buffers are limited, each storage lies within one, and only a larger storage exceeds the limit', () => {
    let divided = 0;
    for (const [seed, graph] of graphs.entries()) {
      const device = { ...new ReferenceDevice().info, bufferBytes: 256 * (1 + (seed % 5)) };
      const { plan } = planGraph(graph, device);
      const buffers = arenaBuffers(plan, device);
      const contents = buffers.map(({ start, bytes }) =>
        plan.storages.filter((each) => each.arenaOffset! >= start && each.arenaOffset! < start + bytes),
      );
      buffers.forEach(({ start, bytes }, at) => {
        for (const each of contents[at]) expect(each.arenaOffset! + each.bytes).toBeLessThanOrEqual(start + bytes);
        expect(bytes > device.bufferBytes).toBe(contents[at].some((each) => each.bytes > device.bufferBytes));
      });
      expect(faultsOf(plan)).toEqual([]);
      if (buffers.length > 1) divided++;
    }
    expect(divided).toBeGreaterThan(75);
  });

  test('the checker sees storages that were packed on top of each other', () => {
    const squashed = (plan) => ({
      ...plan,
      storages: plan.storages.map((each) => ({ ...each, arenaOffset: each.arenaOffset && 0 })),
    });
    expect(faultsOf(squashed(plans[4])).join()).toMatch(/share bytes while alive/);
  });
});

test('many overlapping blocks of a large matrix are levelled exactly', () => {
  for (let seed = 0; seed < 6; seed++) {
    const [graph, data, matrix] = [new Graph(), new CaseData(seed), persistent('m', 'float32', [300, 160])];
    const corner = () => [40, 22].map((choices) => 7 * Math.floor(data.next() ** 4 * choices));
    const block = ([row, column]) => matrix.slice(0, row, row + 9, 2).slice(1, column, column + 8, 1 + (seed % 2));
    for (let step = 0; step < 120; step++) graph.copy(block(corner()), block(corner()));
    const plan = planOf(graph);
    expect(faultsOf(plan, dependencies(plan))).toEqual([]);
    expect(plan.barriers).toBe(fewestBarriers(plan));
  }
});

test('an output that overlaps its input costs one copy, and an update in place none', () => {
  const [graph, x] = [new Graph(), persistent('x', 'float32', [4, 4])];
  graph.add(x, x, x);
  graph.copy(x.slice(1, 0, 4, 2), x.slice(1, 1, 4, 2));
  graph.copy(x.transpose(), x);
  expect(planOf(graph).dispatches.map(({ operation }) => operation)).toEqual(['add', 'copy', 'copy', 'copy']);
});

test('recomputation behind ordering edges lowers the planned peak', () => {
  const [layers, width] = [16, 1024];
  function peakOf(recompute) {
    const graph = new Graph();
    const inner = (x) => [1, 2, 3, 4].reduce((chain) => [...chain, graph.map('silu', [chain.at(-1)])], [x]);
    const forward = [inner(persistent('x', 'float32', [width]))];
    while (forward.length < layers) forward.push(inner(forward.at(-1).at(-1)));
    let gradient = forward.at(-1).at(-1);
    for (const kept of forward.reverse()) {
      const values = recompute ? graph.after([gradient], 'recomputation', () => inner(kept[0])) : kept;
      gradient = values.reduceRight((sofar, value) => graph.mul(sofar, value), gradient);
    }
    graph.copy(gradient, persistent('gradient', 'float32', [width]));
    return planOf(graph);
  }
  const [keeping, recomputing] = [peakOf(false), peakOf(true)];
  expect(recomputing.memory.arenaBytes).toBeLessThan(keeping.memory.arenaBytes / 2.5);
  expect(recomputing.hazards).toContainEqual(expect.objectContaining({ kind: 'ordering', reason: 'recomputation' }));
  expect(recomputing.barriers).toBe(recomputing.criticalPath.length - 1);
});

test('work that could run first is delayed until its result is needed, at no cost in barriers', () => {
  const [graph, x] = [new Graph(), persistent('x', 'float32', [64])];
  for (let step = 0; step < 50; step++) graph.add(x, graph.mul(graph.full('float32', [64], step), 2), x);
  expect(planOf(graph)).toMatchObject({ barriers: 51, memory: { peakLiveBytes: 4 * 256 } });
});

test('hazards stay proportional to the dispatches when many views and readers meet', () => {
  const [graph, count] = [new Graph(), 2000];
  const [matrix, row] = [persistent('m', 'float32', [8, count]), persistent('row', 'float32', [8])];
  for (let column = 0; column < count; column++) graph.copy(row, matrix.select(1, column));
  for (let step = 0; step < count; step++) graph.add(matrix, 1, matrix);
  const plan = planOf(graph);
  expect(plan.levels[0]).toHaveLength(count);
  expect(plan.hazards.length).toBeLessThan(2 * count);
});

test('with too many hazards to list, crowded stepped slices still get the fewest barriers', () => {
  const [graph, length] = [new Graph(), 20_000];
  const line = persistent('line', 'float32', [length]);
  const depth = new Int32Array(length);
  const slices = fc.tuple(fc.nat(length - 4000), fc.integer({ min: 1, max: 40 }));
  for (const [start, step] of fc.sample(fc.noBias(slices), { seed: 1, numRuns: 3000 })) {
    graph.fill(line.slice(0, start, start + 100 * step, step), 1);
    const touched = Array.from({ length: 100 }, (_, i) => start + i * step);
    const level = Math.max(...touched.map((at) => depth[at])) + 1;
    for (const at of touched) depth[at] = level;
  }
  const { barriers, summarised, approximate } = planOf(graph);
  expect([barriers, summarised, approximate]).toEqual([Math.max(...depth) - 1, true, false]);
});

test('past the limit on work, rows written and then columns read are summarised, and still safe', () => {
  const [graph, side] = [new Graph(), 2000];
  const [matrix, sums] = [persistent('m', 'float32', [side, side]), persistent('sums', 'float32', [side])];
  graph.fill(matrix.select(0, 7), 0);
  for (let row = 0; row < side; row++) graph.fill(matrix.select(0, row), row);
  for (let column = 0; column < side; column++) graph.sum(matrix.select(1, column), [0], sums.select(0, column));
  const plan = planOf(graph);
  expect(plan).toMatchObject({ summarised: true, approximate: true });
  expect(plan.hazards.length).toBeLessThan(100_000);
  expect(plan.levels.map((level) => level.length)).toEqual([side, 1, side]);
});

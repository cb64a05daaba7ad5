import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { checkCase } from '../../../main/compute/conformance/check';
import { BASIC_CASES, fusedCases } from '../../../main/compute/conformance/suite';
import { Graph } from '../../../main/compute/graph';
import { NativeDevice } from '../../../main/compute/native/device';
import { planGraph } from '../../../main/compute/planner/planner';
import { persistent } from '../../../main/compute/tensor';
import { BACK_ENDS } from '../../support/devices';
import { firstSteps, GOLDEN, trainerFor } from '../../support/training';

vi.hoisted(() => (process.env.SLIPWAY_VULKAN_VALIDATE = '1'));

// Shapes that take the shaders' other paths: sums split among groups, and a signal too long for shared memory.
const LARGE_CASES = {
  'long products in one level': (graph, data) =>
    ['float32', 'float32', 'float64'].map((dtype) =>
      graph.matmul(data.random(dtype, [3001, 70]).transpose(), data.random(dtype, [3001, 9]), {
        out: data.output(dtype, [70, 9]),
      }),
    ),
  'long sums along and across rows': (graph, data) => [
    graph.sum(data.random('float64', [3, 20_011]), [1], data.output('float64', [3])),
    graph.maximum(data.random('float32', [5003, 37]), [0], data.output('float32', [37])),
  ],
  'a long signal': (graph, data) => [
    graph.rfft(data.random('float64', [2, 1100]), { modes: 300, out: data.output('float64', [2, 300, 2]) }),
    graph.irfft(data.random('float64', [2, 300, 2]), 1100, { out: data.output('float64', [2, 1100]) }),
  ],
};

const { absent } = BACK_ENDS.find(({ kind }) => kind === 'vulkan');

describe.skipIf(absent)(`Vulkan under synchronization validation ${absent ?? ''}`, () => {
  let device;
  beforeAll(() => void (device = new NativeDevice('vulkan')));
  afterAll(() => device.close());

  function readAfterWriteThroughViews() {
    const base = persistent('base', 'float32', [4, 6]);
    const graph = new Graph();
    graph.fill(base, 1);
    graph.copy(base.transpose().transpose(), persistent('copy', 'float32', [4, 6]));
    return graph;
  }

  test('the layer reports a planted hazard, and is silent once the planner has covered it', () => {
    const { plan, storages } = planGraph(readAfterWriteThroughViews(), device.info, { policy: 'per-view' });
    expect(plan.barriers).toBe(0);
    expect(() => device.record({ plan: { ...plan, missed: [] }, storages })).toThrow(/READ.AFTER.WRITE/);
    expect(device.compile(readAfterWriteThroughViews()).plan.barriers).toBe(1);
  });

  test('every kernel is right and draws no complaint', () => {
    const large = Object.entries(LARGE_CASES).map(([name, build]) => ({ name, build }));
    const cases = [...BASIC_CASES, ...fusedCases(device.info.kernels), ...large];
    const results = cases.map((each) => checkCase(device, each, { footprints: 'intervals' }));
    expect(results.filter(({ outcome }) => outcome === 'failed')).toEqual([]);
  });

  test('training gives the same bits when the driver grants only small buffers, and its programs share them', async () => {
    expect(device.info.bufferBytes).toBeGreaterThanOrEqual(2 ** 28);
    async function trainWith(bufferBytes) {
      const limited = new NativeDevice('vulkan');
      onTestFinished(() => limited.close());
      limited.info.bufferBytes = bufferBytes;
      const allocate = vi.spyOn(limited.backend, 'allocate');
      const steps = firstSteps(await trainerFor(limited, GOLDEN), 2);
      return { steps, largest: Math.max(...allocate.mock.calls.flat()), peak: limited.memory.peakBytes };
    }
    const [whole, divided] = [await trainWith(0), await trainWith(2 ** 18)];
    expect(divided.steps).toEqual(whole.steps);
    expect([whole.largest > 2 ** 20, divided.largest]).toEqual([true, 2 ** 18]);
    expect(divided.peak).toBeLessThan(1.2 * whole.peak);
  });

  test('a launch of more groups than one axis allows covers every element, at each replay', () => {
    const counts = persistent('counts', 'float32', [256 * 65_537]);
    const total = persistent('total', 'float64', []);
    const graph = new Graph();
    const zeros = persistent('zero', 'int32', [1]).broadcast(counts.shape);
    graph.add(counts, graph.gather(persistent('one', 'float32', [1], [1]), zeros), counts);
    graph.sum(counts, [0], total);
    const program = device.compile(graph);
    program.run(2);
    expect(device.read(total)[0]).toBe(2 * counts.size);
    expect(program.profile().every((milliseconds) => milliseconds > 0)).toBe(true);
  });
});

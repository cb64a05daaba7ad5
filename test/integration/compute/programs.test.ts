import { availableParallelism } from 'node:os';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { CaseData } from '../../../main/compute/conformance/case';
import { worstError } from '../../../main/compute/conformance/check';
import { runOnce } from '../../../main/compute/device';
import { Graph } from '../../../main/compute/graph';
import { NativeDevice } from '../../../main/compute/native/device';
import { planGraph } from '../../../main/compute/planner/planner';
import { ReferenceDevice } from '../../../main/compute/reference/device';
import { persistent } from '../../../main/compute/tensor';
import { BACK_ENDS } from '../../support/devices';
import { randomProgram } from '../../support/random-programs';

/** The same plan with each level's dispatches one after another, in a random order. Memory stays packed as it was. */
function shuffleLevels({ plan, storages }, data) {
  const order = plan.levels.flatMap((level) =>
    level
      .map((index) => [data.next(), index])
      .sort()
      .map(([, index]) => index),
  );
  const dispatches = plan.dispatches.map((dispatch, index) => ({ ...dispatch, level: order.indexOf(index) }));
  return { plan: { ...plan, policy: 'serial', dispatches, levels: order.map((index) => [index]) }, storages };
}

for (const { kind, absent } of BACK_ENDS) {
  describe.skipIf(absent)(`${kind} ${absent ?? ''}`, () => {
    let device;
    beforeAll(() => void (device = new NativeDevice(kind, 0, 3)));
    afterAll(() => device.close());

    test('random programs match the interpreter over two replays: levelled, shuffled and conservative', () => {
      for (let seed = 0; seed < 60; seed++) {
        const { graph, results } = randomProgram(seed);
        const reference = new ReferenceDevice();
        reference.compile(graph).run(2);
        const levelled = planGraph(graph, device.info);
        const conservative = planGraph(graph, device.info, { policy: 'conservative' });
        for (const planned of [levelled, shuffleLevels(levelled, new CaseData(seed)), conservative]) {
          const program = device.record(planned);
          program.run();
          expect(program.profile()).toHaveLength(planned.plan.dispatches.length);
          for (const result of results) {
            expect(worstError(device.read(result), reference.read(result)).error, `seed ${seed}`).toBeLessThan(1e-5);
            device.release(result);
          }
          program.dispose();
        }
      }
      expect(device.memory.bytes).toBe(0);
    });

    test('programs share persistent tensors and an arena, and the host reaches strided views', () => {
      const x = persistent('x', 'bfloat16', [2, 3]);
      const [first, second] = [new Graph(), new Graph()];
      first.copy(first.add(first.mul(x, 2), 1), x);
      second.copy(second.mul(x, -1), x);
      const programs = [device.compile(first)];
      const { bytes } = device.memory;
      programs.push(device.compile(second));
      expect(device.memory.bytes).toBe(bytes);
      device.write(x.select(1, 1), [1, 2]);
      for (const program of programs) program.launch();
      expect([...device.read(x.transpose())]).toEqual([-1, -1, -3, -5, -1, -1]);
    });

    test('a plan that misses a hazard, reaches outside a buffer or needs too much memory is refused', () => {
      const { graph } = randomProgram(4);
      expect(() => device.compile(graph, { policy: 'per-view' })).toThrow(/misses \d+ hazards/);
      const planned = planGraph(graph, device.info);
      planned.plan.views[planned.plan.dispatches[0].outputs[0]].offset = 1e6;
      expect(() => device.record(planned)).toThrow(/reaches outside its buffer/);
      const huge = new Graph();
      huge.full('float32', [2 ** 24, 2 ** 24], 0);
      expect(() => device.compile(huge)).toThrow(/cannot supply 1.0 PiB for the working memory/);
    });

    test('an index out of range touches no memory', () => {
      const [graph, out] = [new Graph(), persistent('out', 'float32', [2, 1])];
      graph.scatter(persistent('rows', 'float32', [2, 1], [5, 6]), persistent('indices', 'int32', [2], [1, 1e9]), out);
      if (kind === 'cpu') expect(() => runOnce(device, graph)).toThrow(/Index 1000000000 is out of range/);
      else runOnce(device, graph);
      expect([...device.read(out)]).toEqual([0, 5]);
    });
  });
}

test('no more threads run than there are cores, however many are asked for', () => {
  const device = new NativeDevice('cpu', 0, 1000);
  expect(device.info.processors).toBeLessThanOrEqual(availableParallelism());
  device.close();
});

test('sums and products repeat bit for bit with any number of threads', () => {
  const [graph, data] = [new Graph(), new CaseData()];
  const x = data.random('float32', [9000, 70]);
  const results = [
    graph.sum(x, undefined, data.output('float32', [])),
    graph.sum(x, [0], data.output('float32', [70])),
    graph.matmul(x.transpose(), x, { out: data.output('float32', [70, 70]) }),
    graph.matmul(x.slice(0, 0, 200), x.slice(0, 0, 90).transpose(), { out: data.output('float32', [200, 90]) }),
  ];
  const [alone, ...others] = [1, 2, 7].map((threads) => {
    const device = new NativeDevice('cpu', 0, threads);
    device.compile(graph).run(20);
    const values = results.map((result) => device.read(result));
    device.close();
    return values;
  });
  for (const values of others) expect(values).toEqual(alone);
});

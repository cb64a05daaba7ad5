import { describe, expect, it } from 'vitest';
import { CaseData } from '../../../../main/compute/conformance/case';
import { runOnce } from '../../../../main/compute/device';
import { differentiate } from '../../../../main/compute/gradients/differentiate';
import { Graph } from '../../../../main/compute/graph';
import { defineFused } from '../../../../main/compute/operation';
import { FORMULAS } from '../../../../main/compute/operations/elementwise';
import { planGraph } from '../../../../main/compute/planner/planner';
import { ReferenceDevice } from '../../../../main/compute/reference/device';
import { persistent } from '../../../../main/compute/tensor';

const indices = (...values) => persistent('indices', 'int32', [values.length], values);

/** Compares the derived gradient of a random projection of `build(graph, x)` with central differences. */
function expectGradient(build, { low = -1, recompute = [] } = {}) {
  const data = new CaseData(7);
  const x = data.random('float64', [4, 6], low, 1);
  const [gradient, loss] = [data.output('float64', x.shape), data.output('float64', [])];
  const graph = new Graph('float64');
  const y = build(graph, x);
  graph.sum(graph.mul(y, data.random('float64', y.shape)), undefined, loss);
  const device = new ReferenceDevice();
  const forward = device.compile(graph);
  differentiate(graph, { outputs: [{ tensor: loss }], inputs: [{ tensor: x, gradient }], recompute });
  runOnce(device, graph);
  const [values, derived] = [device.read(x), device.read(gradient)];
  const lossAt = (index, change) => {
    device.write(x, values.with(index, values[index] + change));
    forward.run();
    return device.read(loss)[0];
  };
  values.forEach((_, index) =>
    expect(derived[index]).toBeCloseTo((lossAt(index, 1e-6) - lossAt(index, -1e-6)) / 2e-6, 6),
  );
}

const softplus = defineFused({
  name: 'softplus',
  expand: (graph, { inputs: [x], outputs: [y] }) => graph.map('log', [graph.add(graph.map('exp', [x]), 1)], y),
  supports: () => true,
  cases: [],
});

describe('differentiate', () => {
  it.each(Object.entries(FORMULAS))('%s', (name, formula) => {
    const operands = (x) => Array.from({ length: formula.length }, (_, row) => x.select(0, row));
    expectGradient((graph, x) => graph.map(name, operands(x)), { low: /log|sqrt|div/.test(name) ? 0.3 : -1 });
  });

  it.each(
    Object.entries({
      'a value used twice': (graph, x) => graph.mul(graph.affine(x, 3, 1), x),
      broadcasting: (graph, x) => graph.mul(graph.add(x, x.select(0, 1)), x.slice(1, 2, 3)),
      'sums over an axis': (graph, x) => graph.sum(graph.mul(x, x), [0]),
      'products of views': (graph, x) =>
        graph.matmul(x, x.slice(0, 1, 3).transpose(), { alpha: 2, beta: -3, add: x.select(0, 0).slice(0, 0, 2) }),
      'a batched product with a shared factor': (graph, x) => graph.matmul(x.reshape([2, 3, 4]), x),
      'overlapping slices of a temporary': (graph, x) => {
        const y = graph.map('silu', [x]);
        return graph.mul(y.slice(1, 0, 3), y.slice(1, 2, 5));
      },
      'a tensor written in pieces': (graph, x) => {
        const joined = graph.temporary('float64', [8, 6]);
        graph.mul(x, x, joined.slice(0, 0, 4));
        graph.map('exp', [x], joined.slice(0, 4, 8));
        return joined.slice(0, 1, 8, 2);
      },
      'repeated and unused rows': (graph, x) => graph.add(graph.gather(x, indices(3, 0, 3, 3)), x),
      'segments, one empty': (graph, x) => graph.segmentSum(x, indices(1, 3, 3, 4)),
      'ordered segments': (graph, x) => graph.segmentSum(x, indices(0, 3, 4), { order: indices(2, 0, 2, 1) }),
      'a fused operation without a gradient': (graph, x) => {
        const y = graph.temporary('float64', x.shape);
        graph.call(softplus, { inputs: [graph.mul(x, x)], outputs: [y], attributes: {} });
        return graph.mul(y, x);
      },
    }),
  )('%s', (_, build) => expectGradient(build));

  const chain = (graph, x, recompute) => {
    for (let link = 1; link <= 36; link++) {
      x = graph.map('silu', [x]);
      if (link % 6 !== 0) recompute.push(x);
    }
    return x;
  };

  it('recomputes what it is told to drop, in less memory', () => {
    const recompute = [];
    expectGradient((graph, x) => chain(graph, graph.affine(x, 1, 4), recompute), { recompute });

    const [kept, dropped] = [false, true].map((drop) => {
      const [graph, links] = [new Graph(), []];
      const [x, gradient] = ['x', 'gradient'].map((name) => persistent(name, 'float32', [1024]));
      const outputs = [{ tensor: chain(graph, x, links) }];
      differentiate(graph, { outputs, inputs: [{ tensor: x, gradient }], recompute: drop ? links : [] });
      return planGraph(graph, new ReferenceDevice().info).plan.memory.arenaBytes;
    });
    expect(dropped).toBeLessThan(0.6 * kept);
  });

  it('refuses a graph that overwrites what the gradient needs', () => {
    const build = (graph, x) => {
      const y = graph.map('exp', [x]);
      return graph.mul(y, y, y);
    };
    expect(() => expectGradient(build)).toThrow(/mul overwrites/);
  });
});

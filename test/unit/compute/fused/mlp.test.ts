import { describe, expect, it } from 'vitest';
import { CaseData, type ConformanceCase } from '../../../../main/compute/conformance/case';
import { runOnce } from '../../../../main/compute/device';
import { adam, adamSchedule } from '../../../../main/compute/fused/adam';
import { mlp } from '../../../../main/compute/fused/mlp';
import { blockCases, projectionCases } from '../../../../main/compute/fused/mlp/cases';
import { project } from '../../../../main/compute/fused/project';
import { rowIndex } from '../../../../main/compute/fused/row-index';
import { Graph } from '../../../../main/compute/graph';
import { ReferenceDevice } from '../../../../main/compute/reference/device';
import { persistent } from '../../../../main/compute/tensor';

function evaluate({ build, precision }: Pick<ConformanceCase, 'build' | 'precision'>) {
  const [graph, device] = [new Graph(precision), new ReferenceDevice()];
  const results = build(graph, new CaseData());
  runOnce(device, graph);
  return results.map((result) => [...device.read(result)]);
}

const constant = (shape: number[], ...values: number[]) => persistent('constant', 'float64', shape, values);
const near = (values: number[]) => values.map((value) => expect.closeTo(value, 11));

describe('fused gradients', () => {
  const sizes = [{ precision: 'float64', rows: 23, width: 6 }] as const;
  const [fused, derived] = (['backward', 'derived'] as const).map((pass) => [
    ...blockCases(mlp, pass, sizes),
    ...projectionCases(project, pass, sizes),
  ]);
  it.each(fused.map(({ name }, index) => [name, index] as const))('%s equals the derived one', (_, index) => {
    expect(evaluate(fused[index])).toEqual(evaluate(derived[index]).map(near));
  });
});

describe('mlp', () => {
  const identity = constant([2, 2], 1, 0, 0, 1);
  const block = {
    dense: [{ x: constant([2, 2], 1, 0, 0, 3), weight: identity }],
    gathered: [{ table: constant([2, 2], 9, 9, 1, 0), rows: rowIndex('sources', Int32Array.of(1, 1), 2) }],
    bias: constant([2], 0, 0),
    output: { weight: identity, bias: constant([2], 0, 0) },
  };

  it('follows its formula', () => {
    const [sums] = evaluate({
      precision: 'float64',
      build(graph, data) {
        const norm = { gain: constant([2], 2, 3), shift: constant([2], 10, 20) };
        const sumBy = rowIndex('destinations', Int32Array.of(1, 1), 2);
        return [
          graph.copy(mlp(graph, { ...block, norm, residual: true, sumBy }).sums!, data.output('float64', [2, 2])),
        ];
      },
    });
    const silu = (z: number) => z / (1 + Math.exp(-z));
    const standard = (a: number, b: number) => (a - b) / 2 / Math.sqrt(((a - b) / 2) ** 2 + 1e-5);
    const total = standard(silu(2), 0) + standard(silu(1), silu(3));
    expect(sums).toEqual(near([0, 0, 1 + 20 + 2 * total, 3 + 40 - 3 * total]));
  });

  it('refuses operands that do not fit', () => {
    const sumBy = rowIndex('destinations', Int32Array.of(1, 0), 2);
    expect(() => mlp(new Graph(), { ...block, sumBy })).toThrow('sorted index');
    expect(() => mlp(new Graph(), { ...block, bias: constant([3], 0, 0, 0) })).toThrow(
      'weight0 must have the shape [3, 2]',
    );
  });
});

describe('rowIndex', () => {
  it('groups the rows that refer to each table row', () => {
    const { offsets, order } = rowIndex('sources', Int32Array.of(2, 0, 2, 0, 3), 4);
    expect(offsets.storage.initial).toEqual(Int32Array.of(0, 2, 2, 4, 5));
    expect(order?.storage.initial).toEqual(Int32Array.of(1, 3, 0, 2, 4));
  });

  it('names an entry that is out of range', () => {
    expect(() => rowIndex('sources', Int32Array.of(0, 4), 4)).toThrow('Entry 1 of sources is 4');
  });
});

it('moves each parameter by the learning rate in the first step of Adam', () => {
  const [moved] = evaluate({
    build(graph) {
      const [parameters, first, second] = [constant([2], 1, 1), constant([2], 0, 0), constant([2], 0, 0)];
      const schedule = constant([2], ...adamSchedule(0.25, 1));
      adam(graph, { parameters, gradients: constant([2], 3e4, -5e5), first, second, schedule });
      return [parameters];
    },
  });
  expect(moved).toEqual(near([0.75, 1.25]));
});

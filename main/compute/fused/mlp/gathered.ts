// Steps of a block for a device that has no kernel for all of it. Each makes one pass over the rows.
import type { ConformanceCase } from '../../conformance/case';
import type { Graph } from '../../graph';
import { sameShape } from '../../layout';
import { defineFused, demand, type Call } from '../../operation';
import type { Tensor } from '../../tensor';
import { stepCases } from './step-cases';

/** Up to two pairs of a table and an index with an entry for each row. */
export type Gathers = readonly (readonly [table: Tensor, index: Tensor])[];

const gathersOf = ([, ...pairs]: readonly Tensor[]): Gathers =>
  pairs.flatMap((table, at) => (at % 2 === 0 ? [[table, pairs[at + 1]] as const] : []));

function check({ inputs, outputs }: Call): void {
  const [{ shape, rank }] = inputs;
  const fits = ([table, index]: Gathers[number]): boolean =>
    sameShape(table.shape.slice(1), [shape[1]]) && index.dtype === 'int32' && sameShape(index.shape, [shape[0]]);
  demand([1, 3, 5].includes(inputs.length) && gathersOf(inputs).every(fits), 'each table needs an index for each row');
  demand(rank === 2 && outputs.every((out) => sameShape(out.shape, shape)), 'the results must be shaped as the rows');
}

const sumOf = (graph: Graph, inputs: readonly Tensor[], out?: Tensor): Tensor =>
  gathersOf(inputs).reduce(
    (sum, [table, index], term, { length }) =>
      graph.add(sum, graph.gather(table, index), term + 1 === length ? out : undefined),
    inputs[0],
  );

function gatheredCases(name: string, counts: number[], record: typeof activate): ConformanceCase[] {
  return stepCases(name, (graph, data, { wide, stored, rows, width }) =>
    counts.flatMap((count) => {
      const gathers = Array.from({ length: count }, (_, term): Gathers[number] => [
        data.random(stored, [7 + term, width], -4, 4),
        data.random('int32', [rows], 0, 7 + term),
      ]);
      const results = record(graph, data.random(wide, [rows, width + 2], -4, 4).slice(1, 1, -1), gathers);
      return results.map((result) => graph.copy(result, data.output(wide, result.shape)));
    }),
  );
}

/** [rows, table, index, table?, index?] → [rows + Σ table[index]]. */
export const gatheredSum = defineFused({
  name: 'addGathered',
  inPlace: () => false,
  check,
  expand: (graph, { inputs, outputs: [out] }) => void sumOf(graph, inputs, out),
  supports: () => true,
  cases: gatheredCases('sum', [1, 2], (graph, rows, gathers) => [addGathered(graph, rows, gathers)]),
});

/** The inputs of `addGathered`, whose tables may be absent → [the sum's SiLU, its derivative?]. */
export const activation = defineFused({
  name: 'activate',
  inPlace: () => false,
  check,
  expand(graph, { inputs, outputs: [activations, slopes] }) {
    const hidden = sumOf(graph, inputs);
    if (!slopes) return void graph.map('silu', [hidden], activations);
    const gate = graph.map('sigmoid', [hidden]);
    graph.fma(graph.mul(hidden, gate, activations), graph.affine(gate, -1, 1), gate, slopes);
  },
  supports: () => true,
  cases: [false, true].flatMap((withSlopes) =>
    gatheredCases(withSlopes ? 'slopes' : 'SiLU', [0, 1, 2], (graph, rows, gathers) =>
      activate(graph, rows, gathers, withSlopes),
    ),
  ),
});

export function addGathered(graph: Graph, rows: Tensor, gathers: Gathers): Tensor {
  const sum = graph.temporary(rows.dtype, rows.shape, 'sum');
  graph.call(gatheredSum, { inputs: [rows, ...gathers.flat()], outputs: [sum], attributes: {} });
  return sum;
}

/** The activations, and if asked, their slopes. */
export function activate(graph: Graph, rows: Tensor, gathers: Gathers, withSlopes = false): Tensor[] {
  const names = withSlopes ? ['activations', 'slopes'] : ['activations'];
  const outputs = names.map((name) => graph.temporary(rows.dtype, rows.shape, name));
  graph.call(activation, { inputs: [rows, ...gathers.flat()], outputs, attributes: {} });
  return outputs;
}

// LayerNorm, for a device that has no kernel for a whole block. Each direction makes one pass over the rows.
import type { DeviceInfo } from '../../device';
import type { Graph } from '../../graph';
import { sameShape } from '../../layout';
import { defineFused, demand, type Call, type FusedOperation } from '../../operation';
import type { Tensor } from '../../tensor';
import { stepCases } from './step-cases';

export const NORM = { epsilon: 1e-5 };

/** A kernel keeps a row in the registers of a few threads. */
const WIDEST = 1024;

const supports = (_: DeviceInfo, { inputs }: Call<unknown>): boolean => inputs[0].shape[1] <= WIDEST;

function check(vectors: readonly Tensor[], [rows, ...alike]: readonly Tensor[]): void {
  demand(rows.rank === 2 && alike.every(({ shape }) => sameShape(shape, rows.shape)), 'the matrices must be alike');
  demand(
    vectors.every(({ shape }) => sameShape(shape, [rows.shape[1]])),
    'each vector must be as long as a row',
  );
}

function rowMeans(graph: Graph, rows: Tensor): Tensor {
  return graph.mul(graph.sum(rows, [1]), 1 / rows.shape[1]).unsqueeze(1);
}

function standardise(graph: Graph, rows: Tensor, epsilon: number): { standard: Tensor; scale: Tensor } {
  const centred = graph.sub(rows, rowMeans(graph, rows));
  const scale = graph.map('rsqrt', [graph.add(rowMeans(graph, graph.mul(centred, centred)), epsilon)]);
  return { standard: graph.mul(centred, scale), scale };
}

/** [rows, gain, shift, residual?] → [standardised rows · gain + shift + residual]. */
export const layerNorm: FusedOperation<typeof NORM> = defineFused<typeof NORM>({
  name: 'layerNorm',
  inPlace: () => false,
  check: ({ inputs: [rows, gain, shift, residual = rows], outputs }) =>
    check([gain, shift], [rows, residual, ...outputs]),
  expand(graph, { inputs: [rows, gain, shift, residual], outputs: [out], attributes }) {
    const normal = graph.fma(
      standardise(graph, rows, attributes.epsilon).standard,
      gain,
      shift,
      residual ? undefined : out,
    );
    if (residual) graph.add(normal, residual, out);
  },
  supports,
  cases: stepCases('forward', (graph, data, { wide, stored, rows, width }) =>
    [[], [data.random(stored, [rows, width])]].map((residual) => {
      const [gain, shift] = [0, 1].map(() => data.random(wide, [width]));
      const inputs = [data.random(wide, [width, rows], 2, 4).transpose(), gain, shift, ...residual];
      const out = data.output(wide, [rows, width + 2]).slice(1, 1, -1);
      graph.call(layerNorm, { inputs, outputs: [out], attributes: NORM });
      return out;
    }),
  ),
});

/** [rows, gain, cotangent] → [the rows' gradient, terms whose column sums are the gain's]. */
export const layerNormGradient: FusedOperation<typeof NORM> = defineFused<typeof NORM>({
  name: 'layerNormGradient',
  inPlace: () => false,
  check: ({ inputs: [rows, gain, cotangent], outputs }) => check([gain], [rows, cotangent, ...outputs]),
  expand(graph, { inputs: [rows, gain, cotangent], outputs: [gradient, gainTerms], attributes }) {
    const { standard, scale } = standardise(graph, rows, attributes.epsilon);
    graph.mul(cotangent, standard, gainTerms);
    const scaled = graph.mul(cotangent, gain);
    const slant = rowMeans(graph, graph.mul(scaled, standard));
    graph.mul(graph.sub(scaled, graph.fma(standard, slant, rowMeans(graph, scaled))), scale, gradient);
  },
  supports,
  cases: stepCases('backward', (graph, data, { wide, rows, width }) => {
    const inputs = [
      data.random(wide, [rows, width], 2, 4),
      data.random(wide, [width]),
      data.random(wide, [rows, width]),
    ];
    const outputs = [data.output(wide, [rows, width]), data.output(wide, [width, rows]).transpose()];
    graph.call(layerNormGradient, { inputs, outputs, attributes: NORM });
    return outputs;
  }),
});

import type { Graph } from '../../graph';
import type { Call } from '../../operation';
import type { Tensor } from '../../tensor';
import { activate, addGathered } from './gathered';
import { layerNorm, layerNormGradient, NORM } from './layer-norm';
import { rolesOf, termsOf, type RoleAttributes } from './roles';

export interface BlockAttributes extends RoleAttributes {
  residual: boolean;
}

type Operands = Record<string, Tensor>;

/** Intermediate values have the parameters' type, also when the rows are stored as bfloat16. */
function product(graph: Graph, a: Tensor, b: Tensor, add?: Tensor): Tensor {
  return graph.matmul(a, b, { add, out: graph.temporary(b.dtype, [a.shape[0], b.shape[1]], 'product') });
}

/** The hidden layer's activations, and if asked, their slopes. */
function hiddenLayer(graph: Graph, given: Operands, withSlopes = false): Tensor[] {
  let hidden = given.bias;
  for (const term of termsOf(given, 'x')) {
    hidden = product(graph, given[`x${term}`], given[`weight${term}`].transpose(), hidden);
  }
  const gathers = termsOf(given, 'table').map((term) => [given[`table${term}`], given[`index${term}`]] as const);
  return activate(graph, hidden, gathers, withSlopes);
}

export function expandBlock(graph: Graph, call: Call<BlockAttributes>): void {
  const { given, results } = rolesOf(call);
  const [activations] = hiddenLayer(graph, given);
  let rows = product(graph, activations, given.outputWeight.transpose(), given.outputBias);
  const residual = call.attributes.residual ? [given.x0] : [];
  if (given.gain) {
    const out = results.rows?.dtype === rows.dtype ? results.rows : graph.temporary(rows.dtype, rows.shape, 'rows');
    graph.call(layerNorm, { inputs: [rows, given.gain, given.shift, ...residual], outputs: [out], attributes: NORM });
    rows = out;
  } else if (call.attributes.residual) {
    rows = graph.add(rows, given.x0);
  }
  if (results.rows && results.rows !== rows) graph.copy(rows, results.rows);
  if (results.sums) graph.segmentSum(rows, given.sumOffsets, { out: results.sums });
}

/** The cotangent of the rows: their own, plus that of the sums they went into. */
function cotangentOf(graph: Graph, { rows, sums, sumIndex, bias }: Operands): Tensor {
  if (!rows) return graph.cast(graph.gather(sums, sumIndex), bias.dtype);
  const own = graph.cast(rows, bias.dtype);
  return sums ? addGathered(graph, own, [[sums, sumIndex]]) : own;
}

function throughNorm(graph: Graph, given: Operands, gradients: Operands, output: Tensor, cotangent: Tensor): Tensor {
  const outputs = ['gradient', 'gain terms'].map((name) => graph.temporary(output.dtype, output.shape, name));
  graph.call(layerNormGradient, { inputs: [output, given.gain, cotangent], outputs, attributes: NORM });
  graph.sum(outputs[1], [0], gradients.gain);
  graph.sum(cotangent, [0], gradients.shift);
  return outputs[0];
}

/** Takes the block's inputs and the cotangents `rows` and `sums`. Each result is the gradient of the role it names. */
export function expandBlockGradient(graph: Graph, call: Call<BlockAttributes>): void {
  const { given, results } = rolesOf(call);
  const cotangent = cotangentOf(graph, given);
  const [activations, slope] = graph.after([cotangent, given.rows ?? given.sums], 'recomputed late', () =>
    hiddenLayer(graph, given, true),
  );

  let outer = cotangent;
  if (given.gain) {
    const output = product(graph, activations, given.outputWeight.transpose(), given.outputBias);
    outer = throughNorm(graph, given, results, output, cotangent);
  }
  graph.matmul(outer.transpose(), activations, { out: results.outputWeight });
  graph.sum(outer, [0], results.outputBias);

  const inner = graph.mul(product(graph, outer, given.outputWeight), slope);
  graph.sum(inner, [0], results.bias);
  for (const term of termsOf(given, 'x')) {
    graph.matmul(inner.transpose(), given[`x${term}`], { out: results[`weight${term}`] });
  }
  for (const term of termsOf(results, 'x')) {
    const add = term === 0 && call.attributes.residual ? cotangent : undefined;
    graph.matmul(inner, given[`weight${term}`], { add, out: results[`x${term}`] });
  }
  for (const term of termsOf(results, 'table')) {
    graph.segmentSum(inner, given[`offsets${term}`], { order: given[`order${term}`], out: results[`table${term}`] });
  }
}

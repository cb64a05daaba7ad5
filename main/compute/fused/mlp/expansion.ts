import type { Graph } from '../../graph';
import type { Call } from '../../operation';
import type { Tensor } from '../../tensor';
import { rolesOf, termsOf, type RoleAttributes } from './roles';

export interface BlockAttributes extends RoleAttributes {
  residual: boolean;
}

type Operands = Record<string, Tensor>;

const NORM_EPSILON = 1e-5;

/** Intermediate values have the parameters' type, also when the rows are stored as bfloat16. */
function product(graph: Graph, a: Tensor, b: Tensor, add?: Tensor): Tensor {
  return graph.matmul(a, b, { add, out: graph.temporary(b.dtype, [a.shape[0], b.shape[1]], 'product') });
}

function hiddenLayer(graph: Graph, given: Operands): Tensor {
  let hidden = given.bias;
  for (const term of termsOf(given, 'x')) {
    hidden = product(graph, given[`x${term}`], given[`weight${term}`].transpose(), hidden);
  }
  for (const term of termsOf(given, 'table')) {
    hidden = graph.add(hidden, graph.gather(given[`table${term}`], given[`index${term}`]));
  }
  return hidden;
}

function rowMeans(graph: Graph, rows: Tensor): Tensor {
  return graph.mul(graph.sum(rows, [1]), 1 / rows.shape[1]).unsqueeze(1);
}

function standardise(graph: Graph, rows: Tensor): { standard: Tensor; scale: Tensor } {
  const centred = graph.sub(rows, rowMeans(graph, rows));
  const scale = graph.map('rsqrt', [graph.add(rowMeans(graph, graph.mul(centred, centred)), NORM_EPSILON)]);
  return { standard: graph.mul(centred, scale), scale };
}

export function expandBlock(graph: Graph, call: Call<BlockAttributes>): void {
  const { given, results } = rolesOf(call);
  const activations = graph.map('silu', [hiddenLayer(graph, given)]);
  let rows = product(graph, activations, given.outputWeight.transpose(), given.outputBias);
  if (given.gain) rows = graph.fma(standardise(graph, rows).standard, given.gain, given.shift);
  if (call.attributes.residual) rows = graph.add(rows, given.x0);
  if (results.rows) graph.copy(rows, results.rows);
  if (results.sums) graph.segmentSum(rows, given.sumOffsets, { out: results.sums });
}

/** The cotangent of the rows: their own, plus that of the sums they went into. */
function cotangentOf(graph: Graph, { rows, sums, sumIndex, bias }: Operands): Tensor {
  const own = rows && graph.cast(rows, bias.dtype);
  if (!sums) return own;
  const shared = graph.gather(sums, sumIndex);
  return own ? graph.add(own, shared) : graph.cast(shared, bias.dtype);
}

function throughNorm(graph: Graph, given: Operands, gradients: Operands, output: Tensor, cotangent: Tensor): Tensor {
  const { standard, scale } = standardise(graph, output);
  graph.sum(graph.mul(cotangent, standard), [0], gradients.gain);
  graph.sum(cotangent, [0], gradients.shift);
  const scaled = graph.mul(cotangent, given.gain);
  const slant = rowMeans(graph, graph.mul(scaled, standard));
  return graph.mul(graph.sub(scaled, graph.fma(standard, slant, rowMeans(graph, scaled))), scale);
}

/** Takes the block's inputs and the cotangents `rows` and `sums`. Each result is the gradient of the role it names. */
export function expandBlockGradient(graph: Graph, call: Call<BlockAttributes>): void {
  const { given, results } = rolesOf(call);
  const cotangent = cotangentOf(graph, given);
  const hidden = graph.after([cotangent, given.rows ?? given.sums], 'recomputed late', () => hiddenLayer(graph, given));
  const gate = graph.map('sigmoid', [hidden]);
  const activations = graph.mul(hidden, gate);

  let outer = cotangent;
  if (given.gain) {
    const output = product(graph, activations, given.outputWeight.transpose(), given.outputBias);
    outer = throughNorm(graph, given, results, output, cotangent);
  }
  graph.matmul(outer.transpose(), activations, { out: results.outputWeight });
  graph.sum(outer, [0], results.outputBias);

  const slope = graph.fma(activations, graph.affine(gate, -1, 1), gate);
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

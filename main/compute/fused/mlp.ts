import type { DeviceInfo } from '../device';
import { BYTES, type DType, type Precision } from '../dtype';
import type { Graph } from '../graph';
import { sameShape } from '../layout';
import { defineFused, demand, type Call } from '../operation';
import type { Tensor } from '../tensor';
import { blockCases, divergedCases } from './mlp/cases';
import { expandBlock, expandBlockGradient, type BlockAttributes } from './mlp/expansion';
import {
  cpuPartials,
  cudaPartialBytes,
  cudaScratch,
  cudaSlabBytes,
  cudaWideBytes,
  kernelAccepts,
  NARROW,
} from './mlp/kernels';
import { callWithRoles, rolesOf, termsOf } from './mlp/roles';
import type { RowIndex } from './row-index';

/** rows = [x₀ +] LayerNorm(W₂ silu(Σ xᵢ Wᵢᵀ + Σ tableⱼ[indexⱼ] + bias) + b₂). Weights are [outputs, inputs]. */
export interface Block {
  /** One or two terms. */
  dense: readonly { x: Tensor; weight: Tensor }[];
  /** Up to two terms, each of rows that were projected before they are gathered. */
  gathered?: readonly { table: Tensor; rows: RowIndex }[];
  bias: Tensor;
  output: { weight: Tensor; bias: Tensor };
  norm?: { gain: Tensor; shift: Tensor };
  /** Adds the first dense input. */
  residual?: boolean;
  /** Also sums the rows that share a value of this index, which must be sorted. */
  sumBy?: RowIndex;
  /** Where the sums go, if not to a tensor of their own. */
  sums?: Tensor;
  /** False when only the sums are needed. */
  keepRows?: boolean;
}

type Attributes = BlockAttributes & { precision: Precision; evenSums: boolean };

const ACTIVATIONS = ['x0', 'x1', 'table0', 'table1', 'rows', 'sums'];
const PARAMETERS = ['weight0', 'weight1', 'bias', 'outputWeight', 'outputBias', 'gain', 'shift'];

function check(call: Call<Attributes>): void {
  const { given, results } = rolesOf(call);
  const [rows, width, outputs] = [given.x0.shape[0], given.bias.size, given.outputBias.size];
  const expect = (role: string, ...shape: number[]): void =>
    demand(!given[role] || sameShape(given[role].shape, shape), `${role} must have the shape [${shape.join(', ')}]`);
  for (const term of termsOf(given, 'x')) {
    expect(`x${term}`, rows, given[`weight${term}`].shape[1]);
    expect(`weight${term}`, width, given[`x${term}`].shape[1]);
  }
  for (const term of termsOf(given, 'table')) {
    expect(`index${term}`, rows);
    expect(`table${term}`, given[`offsets${term}`].size - 1, width);
  }
  expect('outputWeight', outputs, width);
  expect('gain', outputs);
  expect('shift', outputs);
  expect('sumIndex', rows);
  const sums = given.sums ?? results.sums;
  demand(!sums || sameShape(sums.shape, [given.sumOffsets.size - 1, outputs]), 'sums must have a row for each segment');
  if (call.attributes.residual) expect('x0', rows, outputs);
}

function supports(device: DeviceInfo, call: Call<Attributes>): boolean {
  const { given, results } = rolesOf(call);
  const width = given.bias.size;
  const activations = ACTIVATIONS.flatMap((role) => [given[role] ?? [], results[role] ?? []].flat());
  // Kernels take a narrow input only on its own, and give a narrow output only as it is.
  const [columns, otherColumns = columns] = termsOf(given, 'x').map((term) => given[`x${term}`].shape[1]);
  const inputsSuit = given.x1 || given.table0 ? columns === width && otherColumns === width : columns <= width;
  const isPlain = !given.gain && !given.sumIndex && !call.attributes.residual;
  const outputSuits = given.outputBias.size === width || (given.outputBias.size < width && isPlain);
  const { precision } = call.attributes;
  return inputsSuit && outputSuits && kernelAccepts(device, { ...call, precision, activations, width });
}

function sizesOf(call: Call<Attributes>): { rows: number; width: number; weights: number; columnBytes: number } {
  const { given } = rolesOf(call);
  const [rows, stored]: [number, DType] = [
    given.x0.shape[0],
    call.attributes.precision === 'bfloat16' ? 'bfloat16' : 'float32',
  ];
  return { rows, width: given.bias.size, weights: given.x1 ? 3 : 2, columnBytes: rows * BYTES[stored] };
}

/** Recomputes the block from its inputs, so the forward pass keeps nothing else. */
export const mlpGradient = defineFused<Attributes>({
  name: 'mlpGradient',
  inPlace: () => false,
  check,
  expand: expandBlockGradient,
  supports,
  scratch(device, call) {
    const { rows, width, weights, columnBytes } = sizesOf(call);
    if (device.kind === 'cuda') {
      const normBytes = 16 * device.processors * 256;
      const tables = [width, width, width, 8].map((columns) => columns * columnBytes);
      return cudaScratch(
        ...tables,
        normBytes,
        cudaWideBytes(device, rows, width),
        cudaSlabBytes(width, 2 * weights),
        cudaPartialBytes(device, rows, width, weights),
      );
    }
    const scatters = termsOf(rolesOf(call).results, 'table').length > 0;
    return [
      cpuPartials(rows, width, weights),
      ...(scatters ? [{ dtype: 'float32' as const, shape: [rows, width] }] : []),
    ];
  },
  cases: blockCases(mlp, 'backward'),
});

export const mlpBlock = defineFused<Attributes>({
  name: 'mlp',
  inPlace: () => false,
  check,
  expand: expandBlock,
  supports,
  scratch(device, call) {
    const { width, weights, columnBytes } = sizesOf(call);
    const writesWholeRows = rolesOf(call).results.rows?.shape[1] === width;
    return device.kind === 'cuda'
      ? cudaScratch(writesWholeRows ? 0 : width * columnBytes, cudaSlabBytes(width, weights))
      : [];
  },
  gradient(graph, call, adjoints) {
    const { given, results } = rolesOf(call);
    const cotangents = Object.entries(results).map(([role, result]) => [role, adjoints.of(result)]);
    const wanted = [...ACTIVATIONS.filter((role) => given[role] && adjoints.wants(given[role])), ...PARAMETERS];
    const gradients = wanted.map((role) => [role, given[role] && adjoints.destination(given[role])]);
    const inputs = { ...given, ...Object.fromEntries(cotangents) };
    graph.call(mlpGradient, callWithRoles(inputs, Object.fromEntries(gradients), call.attributes));
  },
  cases: [...blockCases(mlp, 'forward'), ...divergedCases(mlp)],
});

/** Under the bfloat16 precision, results wider than four columns are stored as bfloat16. */
export function mlp(graph: Graph, block: Block): { rows?: Tensor; sums?: Tensor } {
  const { dense, gathered = [], bias, output, norm, residual = false, sumBy, keepRows = true } = block;
  demand(
    dense.length >= 1 && dense.length <= 2 && gathered.length <= 2,
    'A block has 1 or 2 dense terms and at most 2 gathered ones.',
  );
  demand(!sumBy?.order, 'A block sums its rows only by a sorted index.');
  const inputs: Record<string, Tensor | undefined> = {
    bias,
    outputWeight: output.weight,
    outputBias: output.bias,
    ...norm,
  };
  dense.forEach(({ x, weight }, term) => Object.assign(inputs, { [`x${term}`]: x, [`weight${term}`]: weight }));
  gathered.forEach(({ table, rows: { index, offsets, order } }, term) => {
    for (const [role, tensor] of Object.entries({ table, index, offsets, order })) inputs[role + term] = tensor;
  });
  Object.assign(inputs, { sumIndex: sumBy?.index, sumOffsets: sumBy?.offsets });

  const { precision } = graph;
  const columns = output.bias.size;
  const dtype = precision === 'bfloat16' && columns > NARROW ? 'bfloat16' : bias.dtype;
  const results = {
    rows: keepRows || !sumBy ? graph.temporary(dtype, [dense[0].x.shape[0], columns], 'rows') : undefined,
    sums: sumBy && (block.sums ?? graph.temporary(dtype, [sumBy.offsets.size - 1, columns], 'sums')),
  };
  graph.call(mlpBlock, callWithRoles(inputs, results, { residual, precision, evenSums: sumBy?.even ?? false }));
  return results;
}

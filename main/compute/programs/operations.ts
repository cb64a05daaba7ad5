import { UserError } from '../../support/errors';
import { formatCount } from '../../support/units';
import type { Graph } from '../graph';
import { formatShape, resolveDim, sameShape, type Shape } from '../layout';
import { FORMULAS } from '../operations/elementwise';
import type { Tensor } from '../tensor';
import type { OperationText } from './schema';

/** The number of inputs and the settings of each operation that is not plainly elementwise. */
const SIGNATURES: Record<string, { inputs: number; settings: string[] } | undefined> = {
  fill: { inputs: 0, settings: ['value'] },
  affine: { inputs: 1, settings: ['scale', 'shift'] },
  matmul: { inputs: 2, settings: [] },
  sum: { inputs: 1, settings: ['dims'] },
  maximum: { inputs: 1, settings: ['dims'] },
};

function checkSignature({ op, in: names, out, ...settings }: OperationText): void {
  const signature = SIGNATURES[op] ?? { inputs: FORMULAS[op as keyof typeof FORMULAS].length, settings: [] };
  if (names.length !== signature.inputs) {
    throw new UserError(
      `${op} into ${out} takes ${formatCount(signature.inputs, 'input')} under "in", not ${names.length}.`,
    );
  }
  const stray = Object.keys(settings).find((key) => !signature.settings.includes(key));
  if (stray) throw new UserError(`${op} takes no "${stray}". Remove it.`);
}

/** As in NumPy, a vector is a row on the left and a column on the right, and the result lacks that dimension. */
function matmul(graph: Graph, x: Tensor, y: Tensor, out: Tensor): Tensor {
  if (x.rank === 0 || y.rank === 0 || out.rank < Math.min(x.rank, 2) + Math.min(y.rank, 2) - 2) {
    throw new UserError(`${out.toString()} cannot hold the product of ${x.toString()} and ${y.toString()}.`);
  }
  if (y.rank === 1) [y, out] = [y.unsqueeze(-1), out.unsqueeze(-1)];
  if (x.rank === 1) [x, out] = [x.unsqueeze(0), out.unsqueeze(-2)];
  return graph.matmul(x, y, { out });
}

/** `out` may keep the reduced dimensions with one entry each, but any other shape of the same size is a slip. */
function checkReduction(x: Tensor, dims: readonly number[] | undefined, out: Tensor): void {
  const reduced = dims?.map((dim) => resolveDim(dim, x.rank));
  const kept = x.shape.filter((_, dim) => reduced && !reduced.includes(dim));
  const squeezed = (shape: Shape): Shape => shape.filter((extent) => extent !== 1);
  if (sameShape(squeezed(kept), squeezed(out.shape))) return;
  throw new UserError(
    `Reducing ${x.toString()} gives ${formatShape(kept)}, which does not fit ${out.toString()}. ` +
      'List the dimensions to reduce under "dims".',
  );
}

/** Records one line of a program, and returns about how many arithmetic steps it takes. */
export function recordOperation(graph: Graph, text: OperationText, inputs: Tensor[], out: Tensor): number {
  checkSignature(text);
  const { op, value, scale = 1, shift = 0, dims } = text;
  const [x, y] = inputs;
  switch (op) {
    case 'fill':
      if (value === undefined) throw new UserError('fill needs a "value".');
      return graph.fill(out, value).size;
    case 'affine':
      return graph.affine(x, scale, shift, out).size;
    case 'matmul':
      return matmul(graph, x, y, out).size * x.shape[x.rank - 1];
    case 'sum':
    case 'maximum':
      checkReduction(x, dims, out);
      graph[op](x, dims, out);
      return x.size;
    default:
      return graph.map(op, inputs, out).size;
  }
}

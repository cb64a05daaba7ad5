import { UserError } from '../../support/errors';
import { formatCount } from '../../support/units';
import type { Graph } from '../graph';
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
      if (x.rank < 2 || y.rank < 2)
        throw new UserError(`matmul takes matrices, not ${x.toString()} and ${y.toString()}.`);
      return graph.matmul(x, y, { out }).size * x.shape[x.rank - 1];
    case 'sum':
    case 'maximum':
      graph[op](x, dims, out);
      return x.size;
    default:
      return graph.map(op, inputs, out).size;
  }
}

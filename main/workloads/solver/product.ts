import type { BlockSolver } from './block-solver';
import { copyRows, cutRows } from './copying';
import { type BlockMatrix, lengthOf } from './matrix';
import { send } from './ranks';

/** A x, or |A| x, in the rows of this rank's share. Its last lower block couples it to the next rank's share. */
export function multiply(
  matrix: BlockMatrix,
  solver: BlockSolver,
  x: Float64Array,
  options: { columns: number; absolute: boolean },
): Float64Array {
  const { systems, blocks, size, share } = matrix;
  const { ranks } = solver;
  const block = size * options.columns;
  const [own, beyond] = [lengthOf(share) * block, share.end < blocks ? block : 0];
  const reach = own + beyond;

  const next = send(ranks, ranks.rank - 1, cutRows([x, 0, own], share.start > 0 ? systems : 0, block))[ranks.rank + 1];
  const longer = beyond ? copyRows([x, 0, own], [new Float64Array(systems * reach), 0, reach], systems, own) : x;
  if (beyond) copyRows([next, 0, block], [longer, own, reach], systems, block);
  const onDevice = !options.absolute && solver.multiplies(options.columns);
  const out = onDevice ? solver.multiply(longer, options.columns) : new Float64Array(longer.length);
  if (!onDevice) matrix.multiply({ x: longer, out, ...options });

  const product = beyond ? cutRows([out, 0, reach], systems, own) : out;
  const previous = send(ranks, ranks.rank + 1, cutRows([out, own, reach], beyond ? systems : 0, block))[ranks.rank - 1];
  if (share.start > 0) previous.forEach((term, at) => (product[Math.floor(at / block) * own + (at % block)] += term));
  return product;
}

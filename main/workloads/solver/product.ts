import type { BlockSolver } from './block-solver';
import { copyRows, cutRows } from './copying';
import { type BlockMatrix, lengthOf, type Product } from './matrix';
import { send } from './ranks';

/** Does what `BlockSolver.multiply` does, from the matrix as it was given. */
function multiplyOnHost(matrix: BlockMatrix, product: Product, next?: Float64Array): Float64Array {
  const { systems } = matrix;
  const [own, block] = [product.x.length / systems, (next?.length ?? 0) / systems];
  const reach = own + block;
  const [x, out] = [0, 1].map(() => new Float64Array(systems * reach));
  copyRows([product.x, 0, own], [x, 0, reach], systems, own);
  if (next) copyRows([next, 0, block], [x, own, reach], systems, block);
  matrix.multiply({ ...product, x, out });
  copyRows([out, 0, reach], [product.out, 0, own], systems, own);
  return cutRows([out, own, reach], systems, block);
}

/**
 * Sets `out`, which may be `x` itself, to A x or |A| x in the rows of this rank's share, and gives it. The share's last
 * lower block couples it to the next rank's.
 */
export function multiply(matrix: BlockMatrix, solver: BlockSolver, product: Product): Float64Array {
  const { systems, size, share } = matrix;
  const { ranks } = solver;
  const { x, out } = product;
  const block = size * product.columns;
  const own = lengthOf(share) * block;

  const first = cutRows([x, 0, own], share.start > 0 ? systems : 0, block);
  const next = send(ranks, ranks.rank - 1, first).at(ranks.rank + 1);
  const spill = solver.multiplies(product) ? solver.multiply(product, next) : multiplyOnHost(matrix, product, next);
  const previous = send(ranks, ranks.rank + 1, spill)[ranks.rank - 1];
  if (share.start > 0) previous.forEach((term, at) => (out[Math.floor(at / block) * own + (at % block)] += term));
  return out;
}

import type { BlockSolver } from './block-solver';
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
  /** `count` values from `offset` on in each system of `values`. */
  const cut = (values: Float64Array, offset: number, count: number): Float64Array => {
    const [parts, pitch] = [new Float64Array(systems * count), values.length / systems];
    for (let system = 0; system < systems && count > 0; system++) {
      parts.set(values.subarray(system * pitch + offset, system * pitch + offset + count), system * count);
    }
    return parts;
  };

  const next = send(ranks, ranks.rank - 1, cut(x, 0, share.start > 0 ? block : 0))[ranks.rank + 1];
  const longer = beyond ? new Float64Array(systems * (own + beyond)) : x;
  for (let system = 0; system < systems && beyond; system++) {
    longer.set(x.subarray(system * own, (system + 1) * own), system * (own + beyond));
    longer.set(next.subarray(system * beyond, (system + 1) * beyond), system * (own + beyond) + own);
  }
  const onDevice = !options.absolute && solver.multiplies(options.columns);
  const out = onDevice ? solver.multiply(longer, options.columns) : new Float64Array(longer.length);
  if (!onDevice) matrix.multiply({ x: longer, out, ...options });

  const product = beyond ? cut(out, 0, own) : out;
  const previous = send(ranks, ranks.rank + 1, cut(out, own, beyond))[ranks.rank - 1] as Float64Array | undefined;
  previous?.forEach((term, at) => (product[Math.floor(at / block) * own + (at % block)] += term));
  return product;
}

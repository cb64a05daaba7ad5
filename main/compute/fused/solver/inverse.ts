import type { DeviceInfo } from '../../device';
import type { Graph } from '../../graph';
import { defineFused, type FusedOperation } from '../../operation';
import type { Tensor } from '../../tensor';
import { type GroupView, groupViews, unpackLevels } from './level';
import { kernelSupports, type LevelsAttribute, subtractProduct } from './operands';

/** The inverse on the three block diagonals, each (S, N, n, n). Nothing needs `lower` at the lowest level. */
export interface Covariances {
  diagonal: Tensor;
  lower?: Tensor;
}

/**
 * Takahashi's recurrence, backward along a group of chains. With k a block, a the one after it and b the separator
 * behind: Σ(k, ·) = −U⁻¹ (X Σ(a, ·) + F Σ(b, ·)), and U⁻¹ U⁻ᵀ more on the diagonal.
 */
function invertChains(graph: Graph, view: GroupView, factor: Tensor, out: Covariances, above?: Covariances): void {
  const { length, ahead, behind, direction } = view.group;
  const size = factor.shape[3];
  const known = (tensor?: Tensor, index?: number): Tensor | undefined =>
    tensor && index !== undefined ? view.separator(tensor, index) : undefined;
  const back = known(above?.diagonal, behind);
  let next = known(above?.diagonal, ahead);
  let nextBack = known(above?.lower, behind);
  if (next && direction > 0) graph.copy(next, view.block(out.diagonal, length));
  const identity = graph.full(factor.dtype, [size, size], 0);
  graph.fill(identity.strided([size], [size + 1], 0), 1);

  for (let step = length - 1; step >= 0; step--) {
    const { u, x, f } = view.factor(factor, step);
    const row = (fromNext: Tensor, fromBack?: Tensor, into?: Tensor): Tensor => {
      const sum = graph.matmul(x, fromNext, { alpha: -1 });
      if (f && fromBack) subtractProduct(graph, sum, f.transpose(), fromBack);
      return graph.triangularSolve(u, 'upper', sum, into);
    };
    const ownNext = next && row(next, nextBack?.transpose(), out.lower && view.coupling(out.lower, step));
    const ownBack = nextBack && row(nextBack, back);
    const reason = 'A block is inverted when its chain reaches it';
    const sum = graph.after(next ? [next] : [], reason, () => graph.triangularSolve(u.transpose(), 'lower', identity));
    if (ownNext) subtractProduct(graph, sum, x.transpose(), ownNext.transpose());
    if (f && ownBack) subtractProduct(graph, sum, f.transpose(), ownBack.transpose());
    next = graph.triangularSolve(u, 'upper', sum, view.block(out.diagonal, step));
    nextBack = ownBack;
  }
  if (out.lower && nextBack) graph.copy(nextBack, view.block(out.lower, -1));
}

/** Past this size, basic operations are faster: they share a block among threads, and skip the zeros of triangles. */
const MAX_KERNEL_SIZE = 256;

export const hasInverseKernel = ({ kernels }: DeviceInfo, size: number): boolean =>
  kernels.includes('solverInverse') && size <= MAX_KERNEL_SIZE;

/**
 * For one level: [factor, and with separators the inverse of the next level: diagonal, lower] → [diagonal, and perhaps
 * lower], each (S, N, n, n). The last lower block is not written.
 */
export const solverInverse: FusedOperation<LevelsAttribute> = defineFused({
  name: 'solverInverse',
  inPlace: () => false,
  supports: (device, call) => hasInverseKernel(device, call.inputs[0].shape[3]) && kernelSupports(device, call),
  expand(graph, { inputs: [factor, ...above], outputs: [diagonal, lower], attributes }) {
    const known = above.length > 0 ? { diagonal: above[0], lower: above[1] } : undefined;
    for (const view of groupViews(unpackLevels(attributes.levels)[0])) {
      invertChains(graph, view, factor, { diagonal, lower }, known);
    }
  },
  cases: [],
});

import { type GroupView, groupViews } from '../../compute/fused/solver/level';
import { subtractProduct } from '../../compute/fused/solver/operands';
import type { LevelStack } from '../../compute/fused/solver/stack';
import type { Graph } from '../../compute/graph';
import type { Tensor } from '../../compute/tensor';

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

/** Records the selected inverse of a stack's lowest level, given that of the separators which it leaves. */
export function recordInverse(graph: Graph, stack: LevelStack, out: Covariances, above?: Covariances): void {
  const { systems, size, dtype, depth } = stack.options;
  for (let index = stack.levels.length - 1; index >= 0; index--) {
    const level = stack.levels[index];
    graph.scope(`level ${depth + index}`, () => {
      const blocks = (name: string): Tensor => graph.temporary(dtype, [systems, level.blocks, size, size], name);
      const own = index === 0 ? out : { diagonal: blocks('covariance'), lower: blocks('cross-covariance') };
      for (const view of groupViews(level)) invertChains(graph, view, stack.factors[index], own, above);
      above = own;
    });
  }
}

import type { Graph } from '../../graph';
import type { Tensor } from '../../tensor';
import { type GroupView, groupViews, type Level } from './level';
import { subtractProduct, sumTerms } from './operands';

/**
 * Where a chain leaves its terms in the next level. A chain that runs forward carries the separator's own block
 * along to term 0; term 1 holds only the update from the chain after the separator.
 */
function reducedTerms(view: GroupView, reduced: Tensor | undefined): { ahead?: Tensor; behind?: Tensor } {
  const { ahead, behind, direction } = view.group;
  const term = (separator: number | undefined, index: number): Tensor | undefined =>
    reduced && separator !== undefined ? view.separator(reduced, separator).select(2, index) : undefined;
  return { ahead: term(ahead, direction > 0 ? 0 : 1), behind: term(behind, 1) };
}

/**
 * Walks a group of chains, keeping the running diagonal block or right-hand side. `eliminate` deals with it, and
 * gives what Xᵀ and Fᵀ are to multiply, unless that is X and F themselves.
 */
function sweep(
  graph: Graph,
  view: GroupView,
  { input, factor, reduced }: { input: Tensor; factor: Tensor; reduced?: Tensor },
  eliminate: (running: Tensor, step: number) => Tensor | undefined,
): void {
  const { length, direction } = view.group;
  const { ahead, behind } = reducedTerms(view, reduced);
  const load = (step: number): Tensor | undefined => {
    if (step < length) return sumTerms(graph, view.block(input, step));
    return ahead && (direction > 0 ? sumTerms(graph, view.block(input, step), ahead) : graph.fill(ahead, 0));
  };
  if (behind) graph.fill(behind, 0);
  let running = load(0);
  for (let step = 0; step < length && running; step++) {
    const { x, f } = view.factor(factor, step);
    const solved = eliminate(running, step);
    running = graph.after([running], 'A block is loaded when its chain reaches it', () => load(step + 1));
    if (running) subtractProduct(graph, running, x, solved ?? x);
    if (behind && f) subtractProduct(graph, behind, f, solved ?? f);
  }
}

export function expandFactor(graph: Graph, level: Level, inputs: readonly Tensor[], outputs: readonly Tensor[]): void {
  const [diagonal, lower] = inputs;
  const [factor, reduced, reducedLower] = outputs as [Tensor, Tensor?, Tensor?];
  for (const view of groupViews(level)) {
    const { length, ahead, behind, direction } = view.group;
    // The coupling to the separator behind moves along the chain, and ends as the next level's lower block.
    const fill = reducedLower && behind !== undefined ? view.separator(reducedLower, behind) : undefined;
    if (fill) graph.copy(view.block(lower, -1), fill);
    sweep(graph, view, { input: diagonal, factor, reduced }, (running, step) => {
      const { u, x, f } = view.factor(factor, step);
      graph.cholesky(running.transpose(), u.transpose());
      if (step + 1 === length && ahead === undefined) graph.fill(x, 0);
      else graph.triangularSolve(u.transpose(), 'lower', view.coupling(lower, step), x);
      if (f && fill) {
        graph.triangularSolve(u.transpose(), 'lower', fill, f);
        graph.matmul(x.transpose(), f, { alpha: -1, out: fill, precision: 'exact' });
      }
      return undefined;
    });
    if (reducedLower && ahead !== undefined && direction < 0) {
      graph.copy(view.block(lower, 0), view.separator(reducedLower, ahead));
    }
  }
}

export function expandForward(graph: Graph, level: Level, inputs: readonly Tensor[], outputs: readonly Tensor[]): void {
  const [rhs, factor] = inputs;
  const [solution, reduced] = outputs as [Tensor, Tensor?];
  for (const view of groupViews(level)) {
    sweep(graph, view, { input: rhs, factor, reduced }, (running, step) =>
      graph.triangularSolve(view.factor(factor, step).u.transpose(), 'lower', running, view.block(solution, step)),
    );
  }
}

export function expandBackward(graph: Graph, level: Level, inputs: readonly Tensor[]): void {
  const [solution, factor, reduced] = inputs as [Tensor, Tensor, Tensor?];
  for (const view of groupViews(level)) {
    const { length, ahead, behind, direction } = view.group;
    const known = (index?: number): Tensor | undefined =>
      reduced && index !== undefined ? view.separator(reduced, index) : undefined;
    const back = known(behind);
    let next = known(ahead);
    if (next && direction > 0) graph.copy(next, view.block(solution, length));
    for (let step = length - 1; step >= 0; step--) {
      const { u, x, f } = view.factor(factor, step);
      const own = view.block(solution, step);
      if (next) subtractProduct(graph, own, x.transpose(), next);
      if (back && f) subtractProduct(graph, own, f.transpose(), back);
      next = graph.triangularSolve(u, 'upper', own, own);
    }
  }
}

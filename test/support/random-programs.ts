import { CaseData } from '../../main/compute/conformance/case';
import { Graph } from '../../main/compute/graph';
import { type Shape } from '../../main/compute/layout';
import type { Tensor } from '../../main/compute/tensor';
import { tryReshape } from '../../main/compute/view-steps';

/** Seeded programs whose operations meet through slices, permutations, reshapes and broadcasts of a few storages. */
export function randomProgram(seed: number, operations = 24): { graph: Graph; results: Tensor[] } {
  const data = new CaseData(Math.imul(seed, 0x9e3779b1));
  const below = (count: number) => Math.floor(data.next() * count);
  const pick = <T>(items: readonly T[]) => items[below(items.length)];
  const shuffled = <T>(items: T[]) =>
    items
      .map(() => data.next())
      .map((key, i) => [key, items[i]] as const)
      .sort((a, b) => a[0] - b[0])
      .map(([, item]) => item);

  const graph = new Graph();
  const results = [
    [6, 6, 4],
    [12, 12],
    [4, 6, 6],
  ].map((shape) => data.random('float32', shape));
  const bases = [...results];

  /** A view of this shape, whose extents are at most 4, some steps away from a base. */
  function viewOf(base: Tensor, shape: Shape): Tensor {
    const other = pick([
      [12, 12],
      [4, 9, 4],
      [6, 4, 6],
      [4, 36],
    ]);
    let view = tryReshape(base, other) && below(2) ? base.reshape(other) : base.virtualClone();
    view = view.permute(shuffled([...view.shape.keys()]));
    while (view.rank > shape.length) view = view.select(0, below(view.shape[0]));
    shape.forEach((extent, dim) => {
      const step = 1 + below(Math.min(3, Math.floor((view.shape[dim] - 1) / Math.max(1, extent - 1))));
      const start = below(view.shape[dim] - (extent - 1) * step);
      view = view.slice(dim, start, start + (extent - 1) * step + 1, step);
    });
    return view;
  }

  for (let index = 0; index < operations; index++) {
    const [m, n, k] = [0, 1, 2].map(() => 1 + below(4));
    const out = viewOf(pick(bases), [m, n]);
    const input = (shape = [m, n]) =>
      below(6) ? viewOf(pick(bases), shape) : viewOf(pick(bases), [1, shape[1]]).broadcast(shape);
    // Every operation keeps values near 1, so that rounding errors stay small beside any misordering.
    const record = pick([
      () => graph.fill(out, data.next()),
      () => graph.copy(input(), out),
      () => graph.affine(below(2) ? out : input(), -0.75, 0.125, out),
      () => graph.map(pick(['sub', 'max', 'min'] as const), [input(), input()], out),
      () => graph.matmul(input([m, k]), input([k, n]), { alpha: 0.125, beta: 0.5, add: below(2) ? out : input(), out }),
      () => graph.maximum(input([m, k]), [1], out.select(1, 0)),
      () => {
        bases.push(graph.affine(pick(bases), 0.5, 0.25));
        if (bases.length > 5) bases.splice(results.length + below(2), 1);
      },
    ]);
    if (below(10) === 0) graph.after([pick(bases)], 'at random', record);
    else record();
  }
  return { graph, results };
}

import { rowIndex, type RowIndex } from '../fused/row-index';
import type { Graph } from '../graph';
import type { Call } from '../operation';
import type { ElementwiseName } from '../operations/elementwise';
import type { ProductPrecision } from '../operations/linear';
import { indexTensor, type Tensor } from '../tensor';
import type { Adjoints } from './adjoints';

/** `gradient` is that of the operation's one output. Rules read inputs only, so outputs may be dropped. */
type Rule = (graph: Graph, call: Call, gradient: Tensor, adjoints: Adjoints) => void;

/** The output's gradient times the derivative by one input. */
type Partial = (graph: Graph, gradient: Tensor, ...inputs: Tensor[]) => Tensor;

const passed: Partial = (_, gradient) => gradient;
const negated: Partial = (graph, gradient) => graph.map('neg', [gradient]);
const none: Partial = (graph, gradient) => graph.mul(gradient, 0);
const where = (graph: Graph, condition: Tensor, gradient: Tensor): Tensor => graph.mul(gradient, condition);
const unless = (graph: Graph, condition: Tensor, gradient: Tensor): Tensor =>
  graph.map('select', [condition, graph.mul(gradient, 0), gradient]);
const less = (graph: Graph, x: Tensor, y: Tensor): Tensor => graph.map('less', [x, y]);
const timesSecond: Partial = (graph, gradient, _, y) => graph.mul(gradient, y);
const timesFirst: Partial = (graph, gradient, x) => graph.mul(gradient, x);

const PARTIALS: Record<ElementwiseName, Partial[]> = {
  copy: [passed],
  neg: [negated],
  abs: [
    (graph, gradient, x) => {
      const opposite = graph.map('neg', [x]);
      return graph.mul(gradient, graph.sub(less(graph, opposite, x), less(graph, x, opposite)));
    },
  ],
  exp: [(graph, gradient, x) => graph.mul(gradient, graph.map('exp', [x]))],
  log: [(graph, gradient, x) => graph.div(gradient, x)],
  sqrt: [(graph, gradient, x) => graph.mul(graph.mul(gradient, 0.5), graph.map('rsqrt', [x]))],
  rsqrt: [(graph, gradient, x) => graph.mul(graph.mul(gradient, -0.5), graph.div(graph.map('rsqrt', [x]), x))],
  sigmoid: [
    (graph, gradient, x) => {
      const gate = graph.map('sigmoid', [x]);
      return graph.mul(graph.mul(gradient, gate), graph.affine(gate, -1, 1));
    },
  ],
  silu: [
    (graph, gradient, x) => {
      const gate = graph.map('sigmoid', [x]);
      return graph.mul(gradient, graph.fma(graph.mul(x, gate), graph.affine(gate, -1, 1), gate));
    },
  ],
  add: [passed, passed],
  sub: [passed, negated],
  mul: [timesSecond, timesFirst],
  div: [
    (graph, gradient, _, y) => graph.div(gradient, y),
    (graph, gradient, x, y) => graph.mul(graph.div(graph.mul(gradient, -1), y), graph.div(x, y)),
  ],
  // On a tie the first input takes the gradient.
  max: [
    (graph, gradient, x, y) => unless(graph, less(graph, x, y), gradient),
    (graph, gradient, x, y) => where(graph, less(graph, x, y), gradient),
  ],
  min: [
    (graph, gradient, x, y) => unless(graph, less(graph, y, x), gradient),
    (graph, gradient, x, y) => where(graph, less(graph, y, x), gradient),
  ],
  less: [none, none],
  equal: [none, none],
  fma: [timesSecond, timesFirst, passed],
  select: [
    none,
    (graph, gradient, condition) => graph.map('select', [condition, gradient, graph.mul(gradient, 0)]),
    (graph, gradient, condition) => unless(graph, condition, gradient),
  ],
};

const elementwise =
  (partials: Partial[]): Rule =>
  (graph, { inputs }, gradient, adjoints) => {
    inputs.forEach((input, index) => {
      if (adjoints.wants(input)) adjoints.add(input, partials[index](graph, gradient, ...inputs));
    });
  };

const matmul: Rule = (graph, { inputs: [a, b, added], attributes }, gradient, adjoints) => {
  const { alpha, beta, precision } = attributes as { alpha: number; beta: number; precision: ProductPrecision };
  const product = (input: Tensor, left: Tensor, right: Tensor): void => {
    if (!adjoints.wants(input)) return;
    const { out, sofar } = adjoints.accumulator(input);
    graph.matmul(left, right, { alpha, precision, out, add: sofar });
  };
  product(a, gradient, b.transpose());
  product(b, a.transpose(), gradient);
  if (added && adjoints.wants(added)) adjoints.add(added, beta === 1 ? gradient : graph.mul(gradient, beta));
};

function constantValues(indices: Tensor): Int32Array {
  const { initial } = indices.storage;
  if (!initial) throw new Error(`Only constant indices can be differentiated through, and ${indices} is computed.`);
  return Int32Array.from({ length: indices.size }, (_, at) => initial[indices.offset + at * indices.strides[0]]);
}

/** The layers of a model gather by the same indices, so they share one inverse. */
const inverses = new WeakMap<Tensor, RowIndex>();

const gather: Rule = (graph, { inputs: [table, indices] }, gradient, adjoints) => {
  const [rows] = table.shape;
  const known = inverses.get(indices);
  const inverse =
    known?.offsets.size === rows + 1 ? known : rowIndex(indices.storage.name, constantValues(indices), rows);
  inverses.set(indices, inverse);
  graph.segmentSum(gradient, inverse.offsets, { order: inverse.order, out: adjoints.destination(table) });
};

const segmentSum: Rule = (graph, { inputs: [rows, offsets, order] }, gradient, adjoints) => {
  const starts = constantValues(offsets);
  const [first, last] = [starts[0], starts[starts.length - 1]];
  const segments = new Int32Array(last - first);
  for (let segment = 0; segment + 1 < starts.length; segment++) {
    segments.fill(segment, starts[segment] - first, starts[segment + 1] - first);
  }
  const summed = order ? constantValues(order).subarray(first, last) : segments.map((_, entry) => first + entry);
  const spread = graph.gather(gradient, indexTensor('segments', segments));
  const inverse = rowIndex('summed rows', summed, rows.shape[0]);
  graph.segmentSum(spread, inverse.offsets, { order: inverse.order, out: adjoints.destination(rows) });
};

/** The gradient of each basic operation that has one, by name. */
export const RULES: Readonly<Record<string, Rule | undefined>> = {
  ...Object.fromEntries(Object.entries(PARTIALS).map(([name, partials]) => [name, elementwise(partials)])),
  affine: (graph, { inputs: [x], attributes }, gradient, adjoints) =>
    void graph.mul(gradient, attributes.scale as number, adjoints.destination(x)),
  reduceSum(_, { inputs: [x] }, gradient, adjoints) {
    const padded = x.shape.slice(gradient.rank).reduce((view) => view.unsqueeze(-1), gradient);
    adjoints.add(x, padded.broadcast(x.shape));
  },
  matmul,
  gather,
  segmentSum,
};

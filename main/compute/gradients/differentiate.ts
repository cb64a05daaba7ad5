import { Graph } from '../graph';
import { isFused } from '../operation';
import { mayOverlap } from '../planner/overlap';
import type { Node } from '../tape';
import type { Storage, Tensor } from '../tensor';
import { Adjoints } from './adjoints';
import { Recomputation, withNewOutputs } from './recomputation';
import { RULES } from './rules';

export interface Differentiation {
  /** Each result, with the gradient that flows into it: ones, when it is left out. */
  outputs: readonly { tensor: Tensor; gradient?: Tensor }[];
  /** Each variable, with the tensor to receive its gradient. Their storages must be laid out alike. */
  inputs: readonly { tensor: Tensor; gradient: Tensor }[];
  /** Intermediate tensors to compute again in the backward pass instead of keeping them. */
  recompute?: readonly Tensor[];
  /** Differentiates the expansions of fused operations, to check their own gradients against. */
  derive?: boolean;
}

/** The nodes that depend on a variable. Each value that they use must still be there for the backward pass. */
function activeNodes(nodes: readonly Node[], adjoints: Adjoints): Node[] {
  const used = new Map<Storage, Tensor[]>();
  const use = (tensor: Tensor): void => {
    if (used.has(tensor.storage)) used.get(tensor.storage)!.push(tensor);
    else used.set(tensor.storage, [tensor]);
  };
  return nodes.filter(({ operation, inputs, outputs }) => {
    const active = inputs.some((input) => adjoints.wants(input));
    if (active) inputs.forEach(use);
    const clobbered = outputs.find((output) => used.get(output.storage)?.some((old) => mayOverlap(old, output)));
    if (clobbered) {
      throw new Error(`${operation.name} overwrites ${clobbered}, which the gradient needs. Give it a new output.`);
    }
    for (const output of active ? outputs : []) {
      use(output);
      adjoints.activate(output);
    }
    return active;
  });
}

/**
 * Reverse-mode differentiation: appends to the graph the operations that compute the variables' gradients. An
 * operation's own `gradient` is used if it has one, then the rule for a basic operation, then its expansion.
 */
export function differentiate(graph: Graph, { outputs, inputs, recompute = [], derive }: Differentiation): void {
  const forward = [...graph.nodes];
  const adjoints = new Adjoints(graph);
  const recomputation = new Recomputation(graph, adjoints, forward, recompute);

  function walkBack(nodes: readonly Node[]): void {
    for (const node of activeNodes(nodes, adjoints).reverse()) {
      const gradients = node.outputs.flatMap((output) => adjoints.of(output) ?? []);
      if (gradients.length === 0 && !node.operation.collective) continue;
      graph.within({ scope: node.scope.replace(/^(?!backward)/, 'backward/').replace(/\/$/, ''), waits: [] }, () => {
        const late = <Result>(build: () => Result): Result => graph.after(gradients, 'recomputed late', build);
        pullBack({ ...node, inputs: late(() => node.inputs.map(recomputation.restore)) }, late);
        adjoints.settle();
      });
    }
  }

  function pullBack(node: Node, late: (build: () => void) => void): void {
    const { operation } = node;
    const rule = RULES[operation.name];
    if (operation.gradient && !(derive && isFused(operation) && !operation.collective)) {
      operation.gradient(graph, node, adjoints);
    } else if (rule) {
      rule(graph, node, adjoints.orZeros(node.outputs[0]), adjoints);
    } else if (isFused(operation)) {
      // A fused kernel keeps none of its intermediate values, so the expansion runs again.
      const inner = new Graph(graph.precision);
      inner.scope(node.scope, () => operation.expand(inner, withNewOutputs(node, new Map(), adjoints)));
      late(() => inner.nodes.forEach((step) => graph.call(step.operation, step)));
      walkBack(inner.nodes);
    } else {
      throw new Error(`${operation.name} has no gradient.`);
    }
  }

  graph.scope('backward', () => {
    for (const { tensor, gradient } of inputs) {
      adjoints.activate(tensor);
      adjoints.bind(tensor, gradient);
    }
    for (const { tensor, gradient } of outputs) {
      const destination = adjoints.destination(tensor);
      if (gradient) graph.copy(gradient, destination);
      else graph.fill(destination, 1);
      adjoints.settle();
    }
  });
  walkBack(forward);
}

import type { DeviceInfo } from '../device';
import { Graph } from '../graph';
import { isFused } from '../operation';
import type { Node } from '../tape';
import { transient, type Tensor } from '../tensor';
import { mayOverlap } from './overlap';

function recordInstead(graph: Graph, node: Node, build: (inner: Graph) => void): Node[] {
  const inner = new Graph(graph.precision);
  inner.within(node, () => build(inner));
  return inner.nodes;
}

/** A copy that stores each broadcast element once. */
function snapshot(graph: Graph, input: Tensor): Tensor {
  const distinct = input.strides.reduce((view, stride, dim) => (stride === 0 ? view.slice(dim, 0, 1) : view), input);
  return graph.copy(distinct, graph.temporary(input.dtype, distinct.shape, 'snapshot')).broadcast(input.shape);
}

/** Copies the inputs that the node's outputs would overwrite while its kernel still reads them. */
function separateOperands(graph: Graph, node: Node): Node[] {
  const clobbered = node.inputs.map((input, index) =>
    node.outputs.some(
      (output) =>
        output.storage === input.storage &&
        !(output.sameAs(input) && node.operation.inPlace?.(index)) &&
        mayOverlap(output, input),
    ),
  );
  if (!clobbered.includes(true)) return [node];
  return recordInstead(graph, node, (inner) => {
    const inputs = [...node.inputs];
    node.inputs.forEach((input, index) => {
      if (!clobbered[index]) return;
      const twin = node.inputs.findIndex((other, at) => clobbered[at] && other.sameAs(input));
      inputs[index] = twin < index ? inputs[twin] : snapshot(inner, input);
    });
    inner.nodes.push({ ...node, inputs });
  });
}

/** One node per dispatch: fused operations that the device lacks are expanded, and kernels get their scratch memory. */
export function lower(graph: Graph, device: DeviceInfo, fuse = true): Node[] {
  const kernels = new Set(fuse ? device.kernels : []);
  const lowered: Node[] = [];
  const visit = (original: Node): void => {
    for (const node of separateOperands(graph, original)) {
      const { operation } = node;
      if (isFused(operation) && !(kernels.has(operation.name) && operation.supports(device, node))) {
        recordInstead(graph, node, (inner) => inner.scope(operation.name, () => operation.expand(inner, node))).forEach(
          visit,
        );
      } else if (node.outputs.some(({ size }) => size > 0)) {
        const specs = operation.scratch?.(device, node) ?? [];
        const scratch = specs.map(({ dtype, shape }) => transient(`${operation.name} scratch`, dtype, shape));
        lowered.push(scratch.length > 0 ? { ...node, outputs: [...node.outputs, ...scratch] } : node);
      }
    }
  };
  graph.nodes.forEach(visit);
  return lowered;
}

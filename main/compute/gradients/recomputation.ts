import type { Graph } from '../graph';
import type { Node } from '../tape';
import { transient, type Storage, type Tensor } from '../tensor';
import { sameViewOf, type Adjoints } from './adjoints';

/** The node with its outputs in new storages, which stand in for the old ones and share their gradients. */
export function withNewOutputs(node: Node, copies: Map<Storage, Storage>, adjoints: Adjoints): Node {
  const outputs = node.outputs.map((output) => {
    const { name, dtype, length } = output.storage;
    const copy = copies.get(output.storage) ?? transient(`${name} again`, dtype, [length]).storage;
    copies.set(output.storage, copy);
    adjoints.alias(copy, output);
    return sameViewOf(copy, output);
  });
  return { ...node, outputs };
}

/** Computes chosen tensors again when the backward pass reaches them, so that the forward pass need not keep them. */
export class Recomputation {
  private readonly writers = new Map<Storage, Node[]>();
  private readonly copies = new Map<Storage, Storage>();
  private readonly repeated = new Set<Node>();

  constructor(
    private readonly graph: Graph,
    private readonly adjoints: Adjoints,
    forward: readonly Node[],
    dropped: readonly Tensor[],
  ) {
    for (const { storage } of dropped) this.writers.set(storage, []);
    for (const node of forward) for (const { storage } of node.outputs) this.writers.get(storage)?.push(node);
  }

  /** A tensor with the same values: itself if it was kept. */
  restore = (tensor: Tensor): Tensor => {
    for (const node of this.writers.get(tensor.storage) ?? []) {
      if (this.repeated.has(node)) continue;
      this.repeated.add(node);
      const inputs = node.inputs.map(this.restore);
      this.graph.call(node.operation, withNewOutputs({ ...node, inputs }, this.copies, this.adjoints));
    }
    const copy = this.writers.has(tensor.storage) ? this.copies.get(tensor.storage) : undefined;
    return copy ? sameViewOf(copy, tensor) : tensor;
  };
}

import type { Graph } from '../graph';
import { spanOf } from '../layout';
import { mayOverlap, mayRepeatElements, surelyCovers } from '../planner/overlap';
import { Tensor, transient, wholeOf, type Storage } from '../tensor';

/** The gradient of a storage is another storage of the same layout, so the gradient of a view is the same view. */
interface Mirror {
  storage: Storage;
  /** The views that have received a contribution. */
  written: Tensor[];
  /** Where a fill with zeros would have to go, until there is one. */
  firstNode?: number;
}

/** Whether the view surely lies within one of the pieces, or within contiguous ones laid end to end. */
function cover(pieces: readonly Tensor[], view: Tensor): boolean {
  const reached = pieces
    .filter(({ contiguous }) => contiguous)
    .sort((a, b) => a.offset - b.offset)
    .reduce((end, { offset, size }) => (offset <= end ? Math.max(end, offset + size) : end), view.offset);
  return reached >= view.offset + spanOf(view) || pieces.some((piece) => surelyCovers(piece, view));
}

/** The view of `storage` that `view` is of its own, with the same chain of steps. */
export function sameViewOf(storage: Storage, view: Tensor): Tensor {
  const { origin } = view;
  if (!origin) return new Tensor(storage, view, undefined, storage.name);
  return new Tensor(storage, view, { parent: sameViewOf(storage, origin.parent), step: origin.step });
}

/** What a gradient rule reads and writes. All methods take tensors of the forward pass. */
export class Adjoints {
  private readonly mirrors = new Map<Storage, Mirror>();
  private readonly originals = new Map<Storage, Storage>();
  private readonly active = new Set<Storage>();
  private readonly pending: { input: Tensor; contribution: Tensor }[] = [];

  constructor(private readonly graph: Graph) {}

  /** Whether the tensor depends on anything whose gradient was asked for. */
  wants(tensor: Tensor): boolean {
    return this.active.has(this.original(tensor));
  }

  /** The gradient so far, or undefined if nothing has contributed to it. */
  of(tensor: Tensor): Tensor | undefined {
    const mirror = this.mirrors.get(this.original(tensor));
    const view = mirror && sameViewOf(mirror.storage, tensor);
    return view && this.holdsValues(mirror, view) ? view : undefined;
  }

  /** As `of`, but zeros where nothing has contributed. */
  orZeros(tensor: Tensor): Tensor {
    const { out, sofar } = this.accumulator(tensor);
    return sofar ?? this.graph.fill(out, 0);
  }

  /** For a kernel that adds as it writes: set `out` to the contribution plus `sofar`, which is `out` or absent. */
  accumulator(input: Tensor): { out: Tensor; sofar?: Tensor } {
    if (mayRepeatElements(input)) return { out: this.deferred(input) };
    const mirror = this.mirror(input);
    const out = sameViewOf(mirror.storage, input);
    const sofar = this.holdsValues(mirror, out) ? out : undefined;
    mirror.written.push(out);
    return { out, sofar };
  }

  /** A tensor that the rule must overwrite with its contribution: the gradient itself, when this is the first. */
  destination(input: Tensor): Tensor {
    return this.of(input) ? this.deferred(input) : this.accumulator(input).out;
  }

  /** Adds a contribution of the input's shape. That of a broadcast view is summed first. */
  add(input: Tensor, contribution: Tensor): void {
    const repeated = [...input.shape.keys()].filter((dim) => input.strides[dim] === 0 && input.shape[dim] !== 1);
    if (repeated.length > 0) {
      const distinct = repeated.reduceRight((view, dim) => view.select(dim, 0), input);
      return this.add(distinct, this.graph.sum(contribution, repeated));
    }
    if (mayRepeatElements(input)) throw new Error(`${input} overlaps itself, so it has no gradient.`);
    const { out, sofar } = this.accumulator(input);
    if (sofar) this.graph.add(sofar, contribution, out);
    else this.graph.copy(contribution, out);
  }

  /** Adds what the last rule wrote to temporary destinations. */
  settle(): void {
    for (const { input, contribution } of this.pending.splice(0)) this.add(input, contribution);
  }

  activate(tensor: Tensor): void {
    this.active.add(this.original(tensor));
  }

  /** Makes `gradient`'s storage, which is cleared first, hold the gradient of `tensor`'s. */
  bind(tensor: Tensor, gradient: Tensor): void {
    if (gradient.storage.length !== tensor.storage.length) {
      throw new Error(`${gradient} cannot hold the gradient of ${tensor}: their storages differ in length.`);
    }
    this.graph.fill(wholeOf(gradient.storage), 0);
    this.mirrors.set(tensor.storage, { storage: gradient.storage, written: [] });
  }

  /** A recomputed storage shares the gradient of the one that it stands in for. */
  alias(copy: Storage, original: Tensor): void {
    this.originals.set(copy, this.original(original));
  }

  private original({ storage }: Tensor): Storage {
    return this.originals.get(storage) ?? storage;
  }

  private deferred(input: Tensor): Tensor {
    const contribution = this.graph.temporary(input.dtype, input.shape, 'contribution');
    this.pending.push({ input, contribution });
    return contribution;
  }

  private mirror(tensor: Tensor): Mirror {
    const original = this.original(tensor);
    let mirror = this.mirrors.get(original);
    if (!mirror) {
      const { storage } = transient(`gradient of ${original.name}`, original.dtype, [original.length]);
      mirror = { storage, written: [], firstNode: this.graph.nodes.length };
      this.mirrors.set(original, mirror);
    }
    return mirror;
  }

  /** The rest of a partly written view must be zero, so the mirror is then cleared before its first use. */
  private holdsValues(mirror: Mirror, view: Tensor): boolean {
    const touching = mirror.written.filter((written) => mayOverlap(written, view));
    if (touching.length === 0) return false;
    const { firstNode } = mirror;
    if (firstNode !== undefined && !cover(touching, view)) {
      const { nodes } = this.graph;
      this.graph.fill(wholeOf(mirror.storage), 0);
      // Earlier insertions can only have moved the first use later, so this position is still ahead of it.
      nodes.splice(firstNode, 0, nodes.pop()!);
      mirror.firstNode = undefined;
    }
    return true;
  }
}

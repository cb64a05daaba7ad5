import { UserError } from '../support/errors';
import { BYTES, type DType } from './dtype';
import { checkShape, formatShape, isRowMajor, rowMajor, sameShape, sizeOf, spanOf } from './layout';
import type { Layout, Shape } from './layout';
import { applyStep, type ViewStep } from './view-steps';

/** A block of elements that views share. It names memory; a device supplies it. */
export interface Storage {
  readonly name: string;
  readonly dtype: DType;
  readonly length: number;
  /** Persistent storage keeps its values between replays and among plans. The rest is packed into an arena. */
  readonly persistent: boolean;
  /** Row-major values that a device uploads on first use. Persistent storage without them starts as zeros. */
  readonly initial?: ArrayLike<number>;
}

export interface TensorSpec {
  dtype: DType;
  shape: Shape;
}

/** An immutable view of a storage. Its layout is computed from its parent's, and never edited. */
export class Tensor implements Layout {
  readonly offset: number;
  readonly shape: Shape;
  readonly strides: readonly number[];

  constructor(
    readonly storage: Storage,
    layout: Layout,
    readonly origin?: { parent: Tensor; step: ViewStep },
    readonly name?: string,
  ) {
    checkShape(layout.shape);
    const span = spanOf(layout);
    if (span > 0 && (layout.offset < 0 || layout.offset + span > storage.length)) {
      const view = `A view of shape ${formatShape(layout.shape)} at offset ${layout.offset}`;
      throw new UserError(`${view} does not fit in the ${storage.length} elements of ${storage.name}.`);
    }
    ({ offset: this.offset, shape: this.shape, strides: this.strides } = layout);
  }

  get dtype(): DType {
    return this.storage.dtype;
  }
  get rank(): number {
    return this.shape.length;
  }
  get size(): number {
    return sizeOf(this.shape);
  }
  get bytes(): number {
    return this.size * BYTES[this.dtype];
  }
  get contiguous(): boolean {
    return isRowMajor(this);
  }

  /** The views from the base to this one. */
  get lineage(): Tensor[] {
    const chain: Tensor[] = [this];
    for (let link = this.origin; link; link = link.parent.origin) chain.push(link.parent);
    return chain.reverse();
  }

  view(step: ViewStep, name?: string): Tensor {
    return new Tensor(this.storage, applyStep(this, step), { parent: this, step }, name);
  }
  virtualClone(name?: string): Tensor {
    return this.view({ kind: 'virtualClone' }, name);
  }
  /** Swaps two dimensions: the last two unless told otherwise. */
  transpose(a = -2, b = -1): Tensor {
    return this.view({ kind: 'transpose', dims: [a, b] });
  }
  permute(order: readonly number[]): Tensor {
    return this.view({ kind: 'permute', order });
  }
  slice(dim: number, start: number, end?: number, step = 1): Tensor {
    return this.view({ kind: 'slice', dim, start, end, step });
  }
  /** One index of a dimension, which is dropped. */
  select(dim: number, index: number): Tensor {
    return this.view({ kind: 'select', dim, index });
  }
  unsqueeze(dim: number): Tensor {
    return this.view({ kind: 'unsqueeze', dim });
  }
  reshape(shape: Shape): Tensor {
    return this.view({ kind: 'reshape', shape });
  }
  broadcast(shape: Shape): Tensor {
    return sameShape(shape, this.shape) ? this : this.view({ kind: 'broadcast', shape });
  }
  /** Any layout within the storage, starting `offset` elements after this view's first. */
  strided(shape: Shape, strides: readonly number[], offset = 0): Tensor {
    return this.view({ kind: 'strided', shape, strides, offset });
  }

  /** This view as it is once its base has another shape, which must fit the storage: every step is applied again. */
  resizeBase(shape: Shape): Tensor {
    const [base, ...views] = this.lineage;
    const resized = new Tensor(this.storage, rowMajor(shape), undefined, base.name);
    return views.reduce((parent, { origin, name }) => (origin ? parent.view(origin.step, name) : parent), resized);
  }

  /** Whether both address the same elements in the same order. */
  sameAs(other: Tensor): boolean {
    return (
      this.storage === other.storage &&
      this.offset === other.offset &&
      sameShape(this.shape, other.shape) &&
      this.shape.every((extent, dim) => extent === 1 || this.strides[dim] === other.strides[dim])
    );
  }

  toString(): string {
    return `${this.name ?? `a view of ${this.storage.name}`} (${this.dtype} ${formatShape(this.shape)})`;
  }
}

/** A tensor that outlives a replay and may be shared by several graphs: weights, factors, inputs, results, tables. */
export function persistent(name: string, dtype: DType, shape: Shape, initial?: ArrayLike<number>): Tensor {
  const length = sizeOf(shape);
  if (initial && initial.length !== length) {
    throw new UserError(
      `${name} has shape ${formatShape(shape)}, so it needs ${length} values, not ${initial.length}.`,
    );
  }
  return new Tensor({ name, dtype, length, persistent: true, initial }, rowMajor(shape), undefined, name);
}

export const indexTensor = (name: string, values: Int32Array): Tensor =>
  persistent(name, 'int32', [values.length], values);

/** All the elements of a storage, as a vector. */
export const wholeOf = (storage: Storage): Tensor =>
  new Tensor(storage, rowMajor([storage.length]), undefined, storage.name);

/** A tensor that lives within one replay. It holds rubbish until written, and the host cannot read it. */
export function transient(name: string, dtype: DType, shape: Shape): Tensor {
  return new Tensor({ name, dtype, length: sizeOf(shape), persistent: false }, rowMajor(shape), undefined, name);
}

import type { DType, Precision } from '../dtype';
import type { Graph } from '../graph';
import { sizeOf, type Shape } from '../layout';
import { persistent, type Tensor } from '../tensor';

/** A small graph whose results on any device must match the reference interpreter's. */
export interface ConformanceCase {
  name: string;
  /** Records the operations, and returns the persistent tensors whose whole storages are compared. */
  build(graph: Graph, data: CaseData): Tensor[];
  /** For the graph's matrix products. */
  precision?: Precision;
  /** The largest error, as a share of a result's largest magnitude. By default it follows from the narrowest type. */
  tolerance?: number;
  /**
   * Also part of a device's first-use check, so the interpreter should be quick at it. The `wide` ones are for CUDA's
   * kernels above 128 columns, and run only before those are used.
   */
  quick?: boolean | `wide ${Precision}`;
}

/** Seeded persistent tensors for a case. */
export class CaseData {
  constructor(private state = 1) {}

  /** Uniform in [0, 1), from a linear congruential generator. */
  next(): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return this.state / 2 ** 32;
  }

  random(dtype: DType, shape: Shape, low = -1, high = 1): Tensor {
    const values = Float64Array.from({ length: sizeOf(shape) }, () => low + (high - low) * this.next());
    return persistent('input', dtype, shape, values);
  }

  values(dtype: DType, shape: Shape, values: ArrayLike<number>): Tensor {
    return persistent('input', dtype, shape, values);
  }

  /** Poisoned, so that an element that a kernel skips, or reads before writing, shows. */
  output(dtype: DType, shape: Shape): Tensor {
    return persistent('output', dtype, shape, new Float64Array(sizeOf(shape)).fill(dtype === 'int32' ? -7777 : NaN));
  }
}

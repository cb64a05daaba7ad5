import { UserError } from '../support/errors';
import type { ConformanceCase } from './conformance/case';
import type { DeviceInfo } from './device';
import type { Adjoints } from './gradients/adjoints';
import type { Graph } from './graph';
import type { Tensor, TensorSpec } from './tensor';

export type Attribute = number | boolean | string | readonly number[];
export type Attributes = Readonly<Record<string, Attribute | undefined>>;

/** One use of an operation. A tensor that is updated in place is listed among both the inputs and the outputs. */
export interface Call<A = Attributes> {
  readonly inputs: readonly Tensor[];
  readonly outputs: readonly Tensor[];
  readonly attributes: A;
}

export interface Operation<A = Attributes> {
  /** Also the name under which native kernels register. */
  readonly name: string;
  /** Throws when the operands do not suit the operation. */
  check?(call: Call<A>): void;
  /** Whether the kernel copes with this input being the very same view as an output. If not, it is copied first. */
  inPlace?(input: number): boolean;
  /** Working memory for the device's kernel, which receives it after the outputs. It starts as rubbish. */
  scratch?(device: DeviceInfo, call: Call<A>): TensorSpec[];
  /** Records its inputs' gradients from those of its outputs. Without it, a fused operation's expansion is derived. */
  gradient?(graph: Graph, call: Call<A>, adjoints: Adjoints): void;
  /** The gradient is recorded even where nothing depends on the outputs, because other ranks wait for it. */
  readonly collective?: boolean;
}

export interface FusedOperation<A = Attributes> extends Operation<A> {
  /** The definition: records other operations, basic or fused, that write the outputs. */
  expand(graph: Graph, call: Call<A>): void;
  /** Whether the kernel takes these operands. Asked only of a device that has a kernel of this name. */
  supports(device: DeviceInfo, call: Call<A>): boolean;
  readonly cases: readonly ConformanceCase[];
}

/** Export the result from a file in `fused/`, and the conformance suite finds it. Inputs may be updated in place. */
export function defineFused<A = Attributes>(definition: FusedOperation<A>): FusedOperation<A> {
  return { inPlace: () => true, ...definition };
}

export function isFused<A>(operation: Operation<A>): operation is FusedOperation<A> {
  return 'expand' in operation;
}

/** Scratch for a CUDA kernel that cuts a long sum into parts, if it has more than one. */
export function partialSums({ inputs, outputs }: Call<unknown>, parts: number): TensorSpec[] {
  const wide = [...inputs, ...outputs].some(({ dtype }) => dtype === 'float64');
  return parts >= 2 ? [{ dtype: wide ? 'float64' : 'float32', shape: [Math.floor(parts), outputs[0].size] }] : [];
}

/** For `check`: the graph adds the operation's name and what it received. */
export function demand(condition: boolean, requirement: string): void {
  if (!condition) throw new UserError(requirement);
}

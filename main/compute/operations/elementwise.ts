import { sameShape } from '../layout';
import { demand, type Call, type Operation } from '../operation';

/** What each operation computes for one element. Comparisons give 1 or 0, and `max` and `min` pass NaN on. */
export const FORMULAS = {
  copy: (x: number) => x,
  neg: (x: number) => -x,
  abs: (x: number) => Math.abs(x),
  exp: (x: number) => Math.exp(x),
  log: (x: number) => Math.log(x),
  sqrt: (x: number) => Math.sqrt(x),
  rsqrt: (x: number) => 1 / Math.sqrt(x),
  sigmoid: (x: number) => 1 / (1 + Math.exp(-x)),
  silu: (x: number) => x / (1 + Math.exp(-x)),
  add: (x: number, y: number) => x + y,
  sub: (x: number, y: number) => x - y,
  mul: (x: number, y: number) => x * y,
  div: (x: number, y: number) => x / y,
  max: (x: number, y: number) => Math.max(x, y),
  min: (x: number, y: number) => Math.min(x, y),
  less: (x: number, y: number) => Number(x < y),
  equal: (x: number, y: number) => Number(x === y),
  fma: (x: number, y: number, z: number) => x * y + z,
  select: (condition: number, x: number, y: number) => (condition !== 0 ? x : y),
} satisfies Record<string, (...values: number[]) => number>;

export type ElementwiseName = keyof typeof FORMULAS;

/** Operands may differ in type. The arithmetic is in float64 if any of them is, and else in float32. */
function elementwise<A>(name: string, arity: number): Operation<A> {
  return {
    name,
    inPlace: () => true,
    check({ inputs, outputs }: Call<A>) {
      demand(inputs.length === arity && outputs.length === 1, `it takes ${arity} inputs and one output`);
      demand(
        inputs.every(({ shape }) => sameShape(shape, outputs[0].shape)),
        'the shapes must agree',
      );
      const integers = [...inputs, ...outputs].some(({ dtype }) => dtype === 'int32');
      demand(!integers || name === 'copy' || name === 'fill', 'int32 must first be copied to a floating type');
    },
  };
}

export const ELEMENTWISE = Object.fromEntries(
  Object.entries(FORMULAS).map(([name, formula]) => [name, elementwise(name, formula.length)]),
) as Record<ElementwiseName, Operation>;

export const fill = elementwise<{ value: number }>('fill', 0);

/** x · scale + shift. */
export const affine = elementwise<{ scale: number; shift: number }>('affine', 1);

/**
 * [key] → [out]. Element i, in row-major order, comes from Philox4x32-10 with the counter (i, i / 2³², stream, 0), by
 * Box-Muller on the top 23 bits of the first two words. The key is a tensor, so each replay can have another.
 */
export const randomNormal: Operation<{ stream: number }> = {
  name: 'randomNormal',
  check({ inputs: [key], outputs: [out] }) {
    demand(key.dtype === 'int32' && sameShape(key.shape, [2]), 'the key must be int32 [2]');
    demand(out.dtype !== 'int32', 'the output must have a floating type');
  },
};

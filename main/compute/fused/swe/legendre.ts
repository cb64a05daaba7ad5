import type { CaseData } from '../../conformance/case';
import type { DeviceInfo } from '../../device';
import { BYTES, type DType } from '../../dtype';
import type { Graph } from '../../graph';
import { sameShape } from '../../layout';
import { type Call, demand } from '../../operation';
import type { Tensor } from '../../tensor';

/*
 * Layouts, for L orders m, degrees l and K rings (northern latitudes, each of which stands for its mirror image too):
 *
 *   coefficients  [m, real/imaginary, field, l], zero where l < m
 *   modes         [m, real/imaginary, field, north/south, ring]
 *   table         [m, L + 1 degrees, ring]: the Legendre functions over sin θ, zero where l < m
 *   factors       [FACTOR, m, L + 1 degrees], zero where l < m
 *   scales        [scalar/vector, m, ring]: what multiplies the modes of either kind of field
 *
 * The functions themselves and both of their derivatives are short combinations of that one table's rows, so it is all
 * that a transform has to stream.
 */
export const FACTOR = {
  /** dP(l)/dθ = above · table(l + 1) − below · table(l − 1). */
  above: 0,
  below: 1,
  order: 2,
  /** Turns vorticity and divergence into the stream function and velocity potential, over the radius. */
  potential: 3,
  laplacian: 4,
  /** The sign of a function in each hemisphere: 1, and (−1)^(l + m). */
  north: 5,
  south: 6,
} as const;
export const FACTOR_COUNT = 7;

/** The kernels take rings in whole SIMD registers and warps. */
export const RING_MULTIPLE = 16;

/** Broadcasts against coefficients that have `degrees` degrees. */
export function factor(factors: Tensor, name: keyof typeof FACTOR, degrees: number): Tensor {
  return factors.select(0, FACTOR[name]).slice(1, 0, degrees).unsqueeze(1).unsqueeze(1);
}

function hemisphereSigns(factors: Tensor, degrees: number): Tensor {
  return factors.slice(0, FACTOR.north).slice(2, 0, degrees).transpose(0, 1).unsqueeze(1).unsqueeze(1);
}

/** Broadcasts against modes. */
export function ringScale(scales: Tensor, kind: 'scalar' | 'vector'): Tensor {
  return scales
    .select(0, kind === 'scalar' ? 0 : 1)
    .unsqueeze(1)
    .unsqueeze(1)
    .unsqueeze(1);
}

export function fields(tensor: Tensor, first: number, count = 1): Tensor {
  return tensor.slice(2, first, first + count);
}

/** Coefficients to modes, not yet scaled. */
export function legendreSum(graph: Graph, coefficients: Tensor, table: Tensor, factors: Tensor): Tensor {
  const [orders, , count, degrees] = coefficients.shape;
  const signed = graph.mul(coefficients.unsqueeze(3), hemisphereSigns(factors, degrees));
  const sums = graph.matmul(signed.reshape([orders, 4 * count, degrees]), table.slice(1, 0, degrees), {
    precision: 'exact',
  });
  return sums.reshape([orders, 2, count, 2, table.shape[2]]);
}

/** Scaled, contiguous modes to coefficients of L + 1 degrees. */
export function legendreProjection(graph: Graph, modes: Tensor, table: Tensor, factors: Tensor): Tensor {
  const [orders, , count, , rings] = modes.shape;
  const degrees = table.shape[1];
  const halves = graph.matmul(modes.reshape([orders, 4 * count, rings]), table.transpose(), { precision: 'exact' });
  const signed = graph.mul(halves.reshape([orders, 2, count, 2, degrees]), hemisphereSigns(factors, degrees));
  return graph.add(signed.select(3, 0), signed.select(3, 1));
}

/** i · m · c: the derivative along longitude. */
export function zonalDerivative(graph: Graph, coefficients: Tensor, factors: Tensor): Tensor {
  const scaled = graph.mul(coefficients, factor(factors, 'order', coefficients.shape[3]));
  const turned = graph.temporary(scaled.dtype, scaled.shape, 'zonal derivative');
  graph.map('neg', [scaled.select(1, 1)], turned.select(1, 0));
  graph.copy(scaled.select(1, 0), turned.select(1, 1));
  return turned;
}

export function checkTables([state, table, factors, scales]: readonly Tensor[]): { orders: number; rings: number } {
  const [orders, , rings] = table.shape;
  demand(sameShape(state.shape, [orders, 2, 3, orders]), 'the state must be [m, 2, 3, l]');
  demand(
    sameShape(table.shape, [orders, orders + 1, rings]) && rings % RING_MULTIPLE === 0,
    'the table must be [m, l + 1, 16 n]',
  );
  demand(sameShape(factors.shape, [FACTOR_COUNT, orders, orders + 1]), 'the factors must be [7, m, l + 1]');
  demand(sameShape(scales.shape, [2, orders, rings]), 'the scales must be [2, m, rings]');
  return { orders, rings };
}

/** What every kernel of the solver asks of its operands: one wide type, no gaps, and alignment for loads of four. */
export function plainOperands({ inputs, outputs }: Call<unknown>): boolean {
  const { dtype } = outputs[0];
  const plain = (tensor: Tensor): boolean => tensor.contiguous && tensor.offset % 4 === 0 && tensor.dtype === dtype;
  return (dtype === 'float32' || dtype === 'float64') && [...inputs, ...outputs].every(plain);
}

/** Whether a CUDA block can hold this many elements of the call's type. The CPU has no such limit. */
export function fitsOnChip(device: DeviceInfo, { outputs }: Call, elements: number): boolean {
  return device.kind === 'cpu' || elements * BYTES[outputs[0].dtype] <= device.sharedMemoryBytes;
}

/** `supports` for both Legendre transforms. The projection is the one that holds more. */
export function supportsTables(device: DeviceInfo, call: Call): boolean {
  const [, degrees, rings] = call.inputs[1].shape;
  return plainOperands(call) && fitsOnChip(device, call, 10 * (2 * (rings + 4) + degrees));
}

export const CASE_SIZES = [
  { dtype: 'float32', orders: 6, rings: 16, quick: true },
  { dtype: 'float64', orders: 11, rings: 16, quick: true },
  { dtype: 'float32', orders: 37, rings: 80, quick: false },
  { dtype: 'float64', orders: 34, rings: 48, quick: false },
] as const;

/** Random operands with the zeros and signs that the layouts promise: [state, table, factors, scales]. */
export function randomOperands(data: CaseData, dtype: DType, orders: number, rings: number): Tensor[] {
  const degrees = orders + 1;
  const random = (): number => 2 * data.next() - 1;
  const state = Array.from({ length: orders * 6 * orders }, (_, at) =>
    at % orders < Math.floor(at / (6 * orders)) ? 0 : random(),
  );
  const table = Array.from({ length: orders * degrees * rings }, (_, at) =>
    Math.floor(at / rings) % degrees < Math.floor(at / (rings * degrees)) ? 0 : random(),
  );
  const factors = Array.from({ length: FACTOR_COUNT * orders * degrees }, (_, at) => {
    const [which, m, l] = [Math.floor(at / (orders * degrees)), Math.floor(at / degrees) % orders, at % degrees];
    if (l < m || (which === FACTOR.below && l === m)) return 0;
    if (which === FACTOR.north) return 1;
    return which === FACTOR.south ? (-1) ** (l + m) : random();
  });
  return [
    data.values(dtype, [orders, 2, 3, orders], state),
    data.values(dtype, [orders, degrees, rings], table),
    data.values(dtype, [FACTOR_COUNT, orders, degrees], factors),
    data.random(dtype, [2, orders, rings]),
  ];
}

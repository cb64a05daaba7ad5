// What the native kernels of `mlp` and `project` accept, and the working memory that they need.
import type { DeviceInfo } from '../../device';
import { BYTES, type Precision } from '../../dtype';
import type { Call } from '../../operation';
import type { Tensor, TensorSpec } from '../../tensor';

/** Rows of at most this many columns keep the parameters' type. */
export const NARROW = 4;

const CUDA_MAX_WIDTH = 256;

export interface KernelCall extends Call<unknown> {
  precision: Precision;
  /** The operands with a row per node or edge. */
  activations: readonly Tensor[];
  width: number;
}

export function kernelAccepts(
  device: DeviceInfo,
  { inputs, outputs, precision, activations, width }: KernelCall,
): boolean {
  const operands = [...inputs, ...outputs];
  const parameters = operands.filter((tensor) => tensor.dtype !== 'int32' && !activations.includes(tensor));
  const laidOut =
    operands.every(({ size, shape, strides }) => size > 0 && (strides.at(-1) === 1 || shape.at(-1) === 1)) &&
    activations.every(({ contiguous }) => contiguous) &&
    parameters.every(({ dtype }) => dtype === 'float32');
  if (!laidOut) return false;
  if (device.kind !== 'cuda') return activations.every(({ dtype }) => dtype === 'float32');

  // Tensor cores round their factors, and read rows as vectors of 16 bytes.
  const stored = precision === 'bfloat16' ? 'bfloat16' : 'float32';
  const isNarrow = ({ shape }: Tensor): boolean => shape[1] <= NARROW;
  const aligned = ({ offset, dtype, strides }: Tensor): boolean => ((offset | strides[0]) * BYTES[dtype]) % 16 === 0;
  return (
    (precision === 'tf32' || precision === 'bfloat16') &&
    width % 8 === 0 &&
    width <= CUDA_MAX_WIDTH &&
    activations.every((rows) =>
      isNarrow(rows) ? rows.dtype === 'float32' : rows.dtype === stored && rows.shape[1] === width && aligned(rows),
    ) &&
    parameters.every((weight) => weight.rank === 1 || isNarrow(weight) || aligned(weight))
  );
}

/** The pieces that CUDA's kernels take from one block of scratch memory, each on a boundary of 256 bytes. */
export function cudaScratch(...pieceBytes: number[]): TensorSpec[] {
  const words = pieceBytes.reduce((total, bytes) => total + 64 * Math.ceil(bytes / 256), 0);
  return words > 0 ? [{ dtype: 'float32', shape: [words] }] : [];
}

/** Weights too wide for shared memory are staged in device memory, once for each product that a row goes through. */
export function cudaSlabBytes(width: number, products: number): number {
  return width > 128 ? products * 4 * CUDA_MAX_WIDTH ** 2 : 0;
}

/** Hopper's wide kernels also keep 16 KiB of sums for each block of threads, and two counters for each tile. */
export function cudaWideBytes(device: DeviceInfo, rows: number, width: number): number {
  const tiles = Math.ceil(rows / 64);
  return width > 128 ? 16_384 * Math.min(device.processors, tiles) + 8 * tiles + 4 : 0;
}

/** A bound on the partial weight gradients of all blocks in flight, for `count` weights. */
export function cudaPartialBytes(device: DeviceInfo, rows: number, width: number, count: number): number {
  const side = width <= 64 ? 64 : 128 * Math.ceil(width / 128);
  const blocks = width <= 64 ? 4 : width <= 128 ? 2 : 0.5;
  const partials = Math.min(Math.max(count, Math.ceil(blocks * device.processors)), count * Math.ceil(rows / 64));
  return 4 * partials * (side + 4) * side;
}

/**
 * A row of partial gradients per task on the CPU. The tasks follow from the rows alone, so that the sums do not depend
 * on the number of threads.
 */
export function cpuPartials(rows: number, width: number, count: number): TensorSpec {
  const powerAbove = (value: number): number => 2 ** Math.max(0, Math.ceil(Math.log2(value)));
  const tasks = Math.max(Math.min(powerAbove(rows / 384), 32), Math.min(powerAbove(rows / 4096), 256));
  const padded = 16 * Math.ceil(width / 16);
  return { dtype: 'float32', shape: [tasks, (count * padded + 4) * padded] };
}

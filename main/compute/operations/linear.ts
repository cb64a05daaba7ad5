import type { DeviceInfo } from '../device';
import { BYTES } from '../dtype';
import { sameShape, sizeOf } from '../layout';
import { demand, partialSums, type Operation } from '../operation';
import type { Tensor, TensorSpec } from '../tensor';

/** How far a product may round float32 factors to go faster. Sums are always float32 or wider. */
export type ProductPrecision = 'exact' | 'tf32' | 'bfloat16';

const batchOf = ({ shape }: Tensor): readonly number[] => shape.slice(0, -2);

function demandOneWideType(...tensors: Tensor[]): void {
  const wide = tensors.every(({ dtype }) => dtype === tensors[0].dtype && (dtype === 'float32' || dtype === 'float64'));
  demand(wide, 'the operands must be all float32 or all float64');
}

/** [a (…, m, k), b (…, k, n), c? (…, m, n)] → [alpha · a b + beta · c]. float32 and bfloat16 may be mixed. */
export const matmul: Operation<{ alpha: number; beta: number; precision: ProductPrecision }> = {
  name: 'matmul',
  inPlace: (input) => input === 2,
  scratch({ kind, processors }, call) {
    const [[a], [out]] = [call.inputs, call.outputs];
    const tiles = sizeOf(out.shape.map((extent, dim) => (dim < out.rank - 2 ? extent : Math.ceil(extent / 64))));
    return kind === 'cuda' ? partialSums(call, Math.min(a.shape[a.rank - 1] / 512, (4 * processors) / tiles)) : [];
  },
  check({ inputs, outputs: [out] }) {
    const [a, b, c = out] = inputs;
    const [m, n] = out.shape.slice(-2);
    const k = a.shape[a.rank - 1];
    const agree = sameShape(a.shape, [...batchOf(out), m, k]) && sameShape(b.shape, [...batchOf(out), k, n]);
    demand(out.rank >= 2 && agree && sameShape(c.shape, out.shape), 'the shapes must be [m, k], [k, n] and [m, n]');
    const all = [...inputs, out];
    if (all.some(({ dtype }) => dtype === 'float64' || dtype === 'int32')) demandOneWideType(...all);
  },
};

/**
 * [a (…, n, n)] → [l (…, n, n), status int32 (…)]. Reads the lower triangle, and zeroes the upper one of l.
 * The status is 0, or the first pivot that is not positive, counted from 1. From that column on, l is NaN.
 */
export const cholesky: Operation = {
  name: 'cholesky',
  inPlace: () => true,
  check({ inputs: [a], outputs: [l, status] }) {
    const square = a.rank >= 2 && a.shape.at(-1) === a.shape.at(-2);
    demand(square && sameShape(a.shape, l.shape), 'the matrices must be square and of one shape');
    demand(status.dtype === 'int32' && sameShape(status.shape, batchOf(a)), 'the status is one int32 per matrix');
    demandOneWideType(a, l);
  },
};

/** [t (…, n, n), b (…, n, r)] → [x] with t x = b. Reads only the named triangle. */
export const triangularSolve: Operation<{ lower: boolean }> = {
  name: 'triangularSolve',
  inPlace: (input) => input === 1,
  check({ inputs: [t, b], outputs: [x] }) {
    const n = x.shape[x.rank - 2];
    const agree = sameShape(t.shape, [...batchOf(x), n, n]) && sameShape(b.shape, x.shape);
    demand(x.rank >= 2 && agree, 'the shapes must be [n, n], [n, r] and [n, r]');
    demandOneWideType(t, b, x);
  },
};

function checkTransform(signal: Tensor, spectrum: Tensor): void {
  const [length, modes] = [signal.shape[signal.rank - 1], spectrum.shape[spectrum.rank - 2]];
  const agree = signal.rank >= 1 && sameShape(spectrum.shape, [...signal.shape.slice(0, -1), modes, 2]);
  demand(agree && length >= 1 && modes <= length / 2 + 1, 'a signal [n] has a spectrum [at most n / 2 + 1, 2]');
  demandOneWideType(signal, spectrum);
}

/** CUDA keeps a row twice over, and the roots of unity, in shared memory if they fit. */
function transformScratch({ kind, processors, sharedMemoryBytes }: DeviceInfo, signal: Tensor): TensorSpec[] {
  const { dtype, shape, size, rank } = signal;
  const length = shape[rank - 1];
  if (kind !== 'cuda' || 6 * length * BYTES[dtype] <= sharedMemoryBytes) return [];
  return [{ dtype, shape: [Math.min(size / length, processors), 3 * length, 2] }];
}

/** [x (…, n)] → [c (…, modes, 2)], the first modes of c_m = scale · Σ x_j e^(−2πi jm/n), as real and imaginary. */
export const rfft: Operation<{ scale: number }> = {
  name: 'rfft',
  scratch: (device, { inputs }) => transformScratch(device, inputs[0]),
  check: ({ inputs, outputs }) => checkTransform(inputs[0], outputs[0]),
};

/** [c (…, modes, 2)] → [x (…, n)], x_j = scale · Σ c_m e^(2πi jm/n) over the Hermitian extension, zero-padded. */
export const irfft: Operation<{ scale: number }> = {
  name: 'irfft',
  scratch: (device, { outputs }) => transformScratch(device, outputs[0]),
  check: ({ inputs, outputs }) => checkTransform(outputs[0], inputs[0]),
};

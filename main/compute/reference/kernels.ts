import { UserError } from '../../support/errors';
import { sizeOf, type Shape } from '../layout';
import type { Attributes } from '../operation';
import { FORMULAS } from '../operations/elementwise';
import { normalAt } from './philox';

/** A row-major float64 copy of an operand. Outputs arrive with their present values. */
export interface Dense {
  shape: Shape;
  values: Float64Array;
}

type Kernel = (inputs: Dense[], outputs: Dense[], attributes: Attributes) => void;

function generate(out: Dense, valueAt: (i: number) => number): void {
  for (let i = 0; i < out.values.length; i++) out.values[i] = valueAt(i);
}

/** The `index`-th block of the last `rank` dimensions. */
function block({ shape, values }: Dense, rank: number, index: number): Float64Array {
  const size = sizeOf(shape.slice(shape.length - rank));
  return values.subarray(index * size, (index + 1) * size);
}

const batchCount = ({ shape }: Dense, rank: number): number => sizeOf(shape.slice(0, -rank));

function row(matrix: Dense, index: number | undefined): Float64Array {
  if (index !== undefined && index >= 0 && index < matrix.shape[0]) return block(matrix, 1, index);
  throw new UserError(`Index ${index} is out of range for ${matrix.shape[0]} rows.`);
}

const matmul: Kernel = ([a, b, c], [out], { alpha, beta }) => {
  const [m, n] = out.shape.slice(-2);
  const k = a.shape[a.shape.length - 1];
  generate(out, (at) => {
    const rowStart = Math.floor(at / n) * k;
    const columnStart = Math.floor(at / (m * n)) * k * n + (at % n);
    let sum = 0;
    for (let p = 0; p < k; p++) sum += a.values[rowStart + p] * b.values[columnStart + p * n];
    return Number(alpha) * sum + (c ? Number(beta) * c.values[at] : 0);
  });
};

const cholesky: Kernel = ([matrices], [factors, status]) => {
  const n = matrices.shape[matrices.shape.length - 1];
  generate(status, (batch) => {
    const [a, l] = [block(matrices, 2, batch), block(factors, 2, batch).fill(0)];
    let failed = 0;
    for (let i = 0; i < n; i++) {
      for (let j = 0; j <= i; j++) {
        let rest = a[i * n + j];
        for (let p = 0; p < j; p++) rest -= l[i * n + p] * l[j * n + p];
        if (j === i && !(rest > 0)) [failed, rest] = [failed || i + 1, NaN];
        l[i * n + j] = j === i ? Math.sqrt(rest) : rest / l[j * n + j];
      }
    }
    return failed;
  });
};

const triangularSolve: Kernel = ([triangles, sides], [out], { lower }) => {
  const [n, r] = out.shape.slice(-2);
  const order = lower ? [...Array(n).keys()] : [...Array(n).keys()].reverse();
  for (let batch = 0; batch < batchCount(out, 2); batch++) {
    const [t, b, x] = [triangles, sides, out].map((operand) => block(operand, 2, batch));
    order.forEach((i, done) => {
      for (let j = 0; j < r; j++) {
        let rest = b[i * r + j];
        for (let p = 0; p < done; p++) rest -= t[i * n + order[p]] * x[order[p] * r + j];
        x[i * r + j] = rest / t[i * n + i];
      }
    });
  }
};

/** The real and imaginary parts of e^(−2πi j/n), side by side. */
const rootsOfUnity = (n: number): Float64Array =>
  Float64Array.from({ length: 2 * n }, (_, i) => (i % 2 ? Math.sin : Math.cos)((-2 * Math.PI * (i >> 1)) / n));

const rfft: Kernel = ([signal], [out], { scale }) => {
  const [n, modes] = [signal.shape[signal.shape.length - 1], out.shape[out.shape.length - 2]];
  const roots = rootsOfUnity(n);
  generate(out, (at) => {
    const [start, m] = [Math.floor(at / (2 * modes)) * n, (at >> 1) % modes];
    let sum = 0;
    for (let j = 0; j < n; j++) sum += signal.values[start + j] * roots[2 * ((j * m) % n) + (at % 2)];
    return Number(scale) * sum;
  });
};

const irfft: Kernel = ([{ shape, values }], [out], { scale }) => {
  const [n, modes] = [out.shape[out.shape.length - 1], shape[shape.length - 2]];
  const roots = rootsOfUnity(n);
  generate(out, (at) => {
    let sum = 0;
    for (let m = 0, mode = Math.floor(at / n) * modes * 2; m < modes; m++, mode += 2) {
      const root = 2 * (((at % n) * m) % n);
      if (m === 0 || 2 * m === n) sum += values[mode] * roots[root];
      else sum += 2 * (values[mode] * roots[root] + values[mode + 1] * roots[root + 1]);
    }
    return Number(scale) * sum;
  });
};

const segmentSum: Kernel = ([rows, offsets, order], [out]) => {
  for (let segment = 0; segment < out.shape[0]; segment++) {
    const sum = row(out, segment).fill(0);
    for (let k = offsets.values[segment]; k < offsets.values[segment + 1]; k++) {
      row(rows, order ? order.values[k] : k).forEach((value, column) => (sum[column] += value));
    }
  }
};

const reduce =
  (combine: (a: number, b: number) => number, identity: number): Kernel =>
  ([x], [out]) =>
    generate(out, (i) => block(x, x.shape.length - out.shape.length, i).reduce((a, b) => combine(a, b), identity));

const elementwise =
  (formula: (...values: number[]) => number): Kernel =>
  ([x, y = x, z = x], [out]) =>
    generate(out, (i) => formula(x.values[i], y.values[i], z.values[i]));

/** The definition of every basic operation, as plainly as it can be written. */
export const REFERENCE_KERNELS: Record<string, Kernel> = {
  ...Object.fromEntries(Object.entries(FORMULAS).map(([name, formula]) => [name, elementwise(formula)])),
  fill: (_, [out], { value }) => void out.values.fill(Number(value)),
  affine: ([x], [out], { scale, shift }) => generate(out, (i) => x.values[i] * Number(scale) + Number(shift)),
  randomNormal: ([key], [out], { stream }) => generate(out, (i) => normalAt(i, Number(stream), key.values)),
  reduceSum: reduce(FORMULAS.add, 0),
  reduceMax: reduce(FORMULAS.max, -Infinity),
  gather: ([table, indices], [out]) => indices.values.forEach((index, i) => row(out, i).set(row(table, index))),
  scatter: ([rows, indices], [out]) => indices.values.forEach((index, i) => row(out, index).set(row(rows, i))),
  segmentSum,
  matmul,
  cholesky,
  triangularSolve,
  rfft,
  irfft,
};

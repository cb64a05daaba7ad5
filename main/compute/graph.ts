import type { DType, Precision } from './dtype';
import { broadcastShapes, resolveDim, sameShape, sizeOf, type Shape } from './layout';
import type { Operation } from './operation';
import { affine, ELEMENTWISE, fill, randomNormal, type ElementwiseName } from './operations/elementwise';
import { cholesky, irfft, matmul, rfft, triangularSolve, type ProductPrecision } from './operations/linear';
import { reduceMax, reduceSum } from './operations/reductions';
import { gather, scatter, segmentSum } from './operations/rows';
import { Tape } from './tape';
import type { Tensor } from './tensor';

export interface MatmulOptions {
  alpha?: number;
  /** Added to the product, times `beta`: a bias, or `out` itself to accumulate. It is broadcast. */
  add?: Tensor;
  beta?: number;
  out?: Tensor;
  precision?: ProductPrecision;
}

function widest(tensors: readonly Tensor[]): DType {
  const has = (dtype: DType): boolean => tensors.some((tensor) => tensor.dtype === dtype);
  return (['float64', 'float32', 'bfloat16'] as const).find(has) ?? 'int32';
}

const asRows = (tensor: Tensor): Tensor =>
  tensor.rank === 2 ? tensor : tensor.reshape([tensor.shape[0], sizeOf(tensor.shape.slice(1))]);

const withBatch = (matrix: Tensor, batch: Shape): Tensor => matrix.broadcast([...batch, ...matrix.shape.slice(-2)]);

/**
 * The basic operations, as functions. Each writes `out` and returns it; without `out`, it makes a transient tensor of
 * the widest input type. Inputs broadcast as in NumPy. `operations/` has the exact definitions.
 */
export class Graph extends Tape {
  /** `precision` decides only how matrix products round by default. Tensors carry their own types. */
  constructor(readonly precision: Precision = 'float32') {
    super();
  }

  fill(out: Tensor, value: number): Tensor {
    return this.record(fill, [], out, { value });
  }
  full(dtype: DType, shape: Shape, value: number): Tensor {
    return this.fill(this.temporary(dtype, shape, 'fill'), value);
  }
  /** Converts if the types differ. Without `out`, gives a contiguous copy. */
  copy(x: Tensor, out?: Tensor): Tensor {
    return this.map('copy', [x], out);
  }
  cast(x: Tensor, dtype: DType): Tensor {
    return x.dtype === dtype ? x : this.copy(x, this.temporary(dtype, x.shape, 'cast'));
  }
  contiguous(x: Tensor): Tensor {
    return x.contiguous ? x : this.copy(x);
  }

  /** Any elementwise operation, such as `map('exp', [x])` or `map('select', [condition, x, y])`. */
  map(name: ElementwiseName, inputs: readonly Tensor[], out?: Tensor): Tensor {
    out ??= this.temporary(widest(inputs), broadcastShapes(...inputs.map(({ shape }) => shape)), name);
    const { shape } = out;
    const stretched = inputs.map((input) => input.broadcast(shape));
    return this.record(ELEMENTWISE[name], stretched, out, {});
  }
  /** x · scale + shift. */
  affine(x: Tensor, scale: number, shift: number, out = this.temporary(x.dtype, x.shape, 'affine')): Tensor {
    return this.record(affine, [x.broadcast(out.shape)], out, { scale, shift });
  }
  add(x: Tensor, y: Tensor | number, out?: Tensor): Tensor {
    return typeof y === 'number' ? this.affine(x, 1, y, out) : this.map('add', [x, y], out);
  }
  sub(x: Tensor, y: Tensor, out?: Tensor): Tensor {
    return this.map('sub', [x, y], out);
  }
  mul(x: Tensor, y: Tensor | number, out?: Tensor): Tensor {
    return typeof y === 'number' ? this.affine(x, y, 0, out) : this.map('mul', [x, y], out);
  }
  div(x: Tensor, y: Tensor, out?: Tensor): Tensor {
    return this.map('div', [x, y], out);
  }
  /** x · y + z. */
  fma(x: Tensor, y: Tensor, z: Tensor, out?: Tensor): Tensor {
    return this.map('fma', [x, y, z], out);
  }
  /** Standard normal values, fixed by the key (int32 [2]) and the stream. */
  randomNormal(out: Tensor, key: Tensor, stream = 0): Tensor {
    return this.record(randomNormal, [key], out, { stream });
  }

  /** Sums over `dims` (all, if omitted), which are dropped. */
  sum(x: Tensor, dims?: readonly number[], out?: Tensor): Tensor {
    return this.reduce(reduceSum, x, dims, out);
  }
  maximum(x: Tensor, dims?: readonly number[], out?: Tensor): Tensor {
    return this.reduce(reduceMax, x, dims, out);
  }

  /** alpha · a b + beta · add, over any leading batch dimensions. Pass transposed views for transposed factors. */
  matmul(a: Tensor, b: Tensor, options: MatmulOptions = {}): Tensor {
    const rounding = this.precision === 'tf32' || this.precision === 'bfloat16' ? this.precision : 'exact';
    const { alpha = 1, beta = 1, add, precision = rounding } = options;
    const batch = options.out?.shape.slice(0, -2) ?? broadcastShapes(a.shape.slice(0, -2), b.shape.slice(0, -2));
    const shape = [...batch, ...a.shape.slice(-2, -1), ...b.shape.slice(-1)];
    const out = options.out ?? this.temporary(widest([a, b]), shape, 'matmul');
    const inputs = [withBatch(a, batch), withBatch(b, batch), ...(add ? [add.broadcast(out.shape)] : [])];
    return this.record(matmul, inputs, out, { alpha, beta, precision });
  }
  cholesky(
    a: Tensor,
    factor = this.temporary(a.dtype, a.shape, 'cholesky'),
    status = this.temporary('int32', a.shape.slice(0, -2), 'status'),
  ): { factor: Tensor; status: Tensor } {
    this.call(cholesky, { inputs: [a], outputs: [factor, status], attributes: {} });
    return { factor, status };
  }
  /** Solves t x = b. For Lᵀ pass `l.transpose()` and 'upper'; to solve from the right, transpose all three. */
  triangularSolve(t: Tensor, triangle: 'lower' | 'upper', b: Tensor, out?: Tensor): Tensor {
    const batch = out?.shape.slice(0, -2) ?? broadcastShapes(t.shape.slice(0, -2), b.shape.slice(0, -2));
    out ??= this.temporary(b.dtype, [...batch, ...b.shape.slice(-2)], 'triangularSolve');
    return this.record(triangularSolve, [withBatch(t, batch), withBatch(b, batch)], out, {
      lower: triangle === 'lower',
    });
  }

  /** (…, n) → (…, modes, 2), unnormalised. */
  rfft(x: Tensor, options: { modes?: number; scale?: number; out?: Tensor } = {}): Tensor {
    const { modes = Math.floor(x.shape[x.rank - 1] / 2) + 1, scale = 1 } = options;
    const out = options.out ?? this.temporary(x.dtype, [...x.shape.slice(0, -1), modes, 2], 'rfft');
    return this.record(rfft, [x], out, { scale });
  }
  /** (…, modes, 2) → (…, length), unnormalised: `scale: 1 / length` undoes `rfft`. */
  irfft(spectrum: Tensor, length: number, options: { scale?: number; out?: Tensor } = {}): Tensor {
    const out = options.out ?? this.temporary(spectrum.dtype, [...spectrum.shape.slice(0, -2), length], 'irfft');
    return this.record(irfft, [spectrum], out, { scale: options.scale ?? 1 });
  }

  /** out[i] = table[indices[i]]. */
  gather(table: Tensor, indices: Tensor, out?: Tensor): Tensor {
    out ??= this.temporary(table.dtype, table.shape.with(0, indices.size), 'gather');
    this.record(gather, [asRows(table), indices], asRows(out), {});
    return out;
  }
  /** out[indices[i]] = rows[i], for distinct indices. */
  scatter(rows: Tensor, indices: Tensor, out: Tensor): Tensor {
    this.record(scatter, [asRows(rows), indices], asRows(out), {});
    return out;
  }
  /** out[s] = Σ rows[order[k]] for offsets[s] ≤ k < offsets[s + 1]. Without `order`, rows are taken as they lie. */
  segmentSum(rows: Tensor, offsets: Tensor, options: { order?: Tensor; out?: Tensor } = {}): Tensor {
    const out = options.out ?? this.temporary(rows.dtype, rows.shape.with(0, offsets.size - 1), 'segmentSum');
    this.record(segmentSum, [asRows(rows), offsets, ...(options.order ? [options.order] : [])], asRows(out), {});
    return out;
  }

  private reduce(operation: Operation, x: Tensor, dims: readonly number[] | undefined, out?: Tensor): Tensor {
    const all = [...x.shape.keys()];
    const reduced = new Set(dims?.map((dim) => resolveDim(dim, x.rank)) ?? all);
    const kept = all.filter((dim) => !reduced.has(dim));
    const order = [...kept, ...all.filter((dim) => reduced.has(dim))];
    const shape = kept.map((dim) => x.shape[dim]);
    out ??= this.temporary(x.dtype, shape, operation.name);
    const target = sameShape(out.shape, shape) ? out : out.reshape(shape);
    this.record(operation, [sameShape(order, all) ? x : x.permute(order)], target, {});
    return out;
  }

  private record<A>(operation: Operation<A>, inputs: readonly Tensor[], out: Tensor, attributes: A): Tensor {
    this.call(operation, { inputs, outputs: [out], attributes });
    return out;
  }
}

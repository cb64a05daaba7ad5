export type DType = 'float64' | 'float32' | 'bfloat16' | 'int32';

/** What a user asks for. `tf32` stores float32 and lets matrix products round their factors. */
export type Precision = 'float64' | 'float32' | 'tf32' | 'bfloat16';

export type Reals = Float64Array | Float32Array;

/** Values on the host. bfloat16 travels as float32. */
export type HostArray = Reals | Int32Array;

export const BYTES: Record<DType, number> = { float64: 8, float32: 4, bfloat16: 2, int32: 4 };

export function hostArray(dtype: DType, length: number): HostArray {
  if (dtype === 'float64') return new Float64Array(length);
  return dtype === 'int32' ? new Int32Array(length) : new Float32Array(length);
}

const single = new Float32Array(1);
const singleBits = new Uint32Array(single.buffer);

/** Rounds to nearest, ties to even. */
export function toBfloat16Bits(value: number): number {
  if (Number.isNaN(value)) return 0x7fc0;
  single[0] = value;
  return (singleBits[0] + 0x7fff + ((singleBits[0] >>> 16) & 1)) >>> 16;
}

export function fromBfloat16Bits(bits: number): number {
  singleBits[0] = bits << 16;
  return single[0];
}

/** The value that each type keeps of a number. */
export const ROUND: Record<DType, (value: number) => number> = {
  float64: (value) => value,
  float32: Math.fround,
  bfloat16: (value) => fromBfloat16Bits(toBfloat16Bits(value)),
  int32: (value) => value | 0,
};

/** The types of stored elements, by their names in safetensors. F16 and BF16 are kept as their bit patterns. */
export const ELEMENT_ARRAYS = {
  F64: Float64Array,
  F32: Float32Array,
  F16: Uint16Array,
  BF16: Uint16Array,
  I64: BigInt64Array,
  U64: BigUint64Array,
  I32: Int32Array,
  U32: Uint32Array,
  I16: Int16Array,
  U16: Uint16Array,
  I8: Int8Array,
  U8: Uint8Array,
  BOOL: Uint8Array,
} as const;

export type ElementType = keyof typeof ELEMENT_ARRAYS;

export type Elements = {
  [T in ElementType]: { dtype: T; data: (typeof ELEMENT_ARRAYS)[T]['prototype'] };
}[ElementType];

function halfValue(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = (bits & 0x3ff) / 1024;
  if (exponent === 0x1f) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

export function valuesOf(elements: Elements): ArrayLike<number> {
  switch (elements.dtype) {
    case 'F16':
      return Float32Array.from(elements.data, halfValue);
    case 'BF16':
      return new Float32Array(Uint32Array.from(elements.data, (bits) => bits << 16).buffer);
    case 'I64':
    case 'U64':
      return Float64Array.from(elements.data as Iterable<bigint>, Number);
    default:
      return elements.data;
  }
}

import { elementCount, FLOAT32_EPSILON, inMemory, type StoredArray } from './arrays';
import type { StoredBytes } from './bytes';
import { ELEMENT_ARRAYS, type Elements, type ElementType, valuesOf } from './elements';
import { LONE_READER, requireShares } from './readers';

/** How an array lies in its bytes. */
export interface ArrayLayout {
  dtype: ElementType;
  shape: readonly number[];
  offset: number;
  bigEndian?: boolean;
  /** The first index varies fastest. */
  fortran?: boolean;
}

function decodeValues(bytes: Uint8Array, { dtype, bigEndian }: ArrayLayout): Float64Array {
  const width = ELEMENT_ARRAYS[dtype].BYTES_PER_ELEMENT;
  const aligned = bigEndian || bytes.byteOffset % width ? new Uint8Array(bytes) : bytes;
  if (bigEndian && width > 1) Buffer.from(aligned.buffer)[`swap${8 * width}` as 'swap16' | 'swap32' | 'swap64']();
  const data = new ELEMENT_ARRAYS[dtype](aligned.buffer as ArrayBuffer, aligned.byteOffset, bytes.length / width);
  const values = valuesOf({ dtype, data } as Elements);
  return values instanceof Float64Array ? values : new Float64Array(values);
}

export function fromColumnMajor(shape: readonly number[], source: Float64Array): Float64Array {
  if (shape.filter((size) => size > 1).length < 2) return source;
  const values = new Float64Array(source.length);
  let next = 0;
  const walk = (axis: number, start: number, stride: number): void => {
    const size = shape[axis];
    if (axis === shape.length - 1) for (let i = 0; i < size; i++) values[next++] = source[start + i * stride];
    else for (let i = 0; i < size; i++) walk(axis + 1, start + i * stride, stride * size);
  };
  if (values.length > 0) walk(0, 0, 1);
  return values;
}

/** A slice in C order stays in `bytes` until parts of it are read. `name` is for messages. */
export function storedArray(name: string, bytes: StoredBytes, layout: ArrayLayout, readers = LONE_READER): StoredArray {
  const { dtype, shape: whole, fortran } = layout;
  const width = ELEMENT_ARRAYS[dtype].BYTES_PER_ELEMENT;
  const epsilon = dtype === 'F32' ? FLOAT32_EPSILON : undefined;
  return {
    name,
    shape: whole,
    epsilon,
    async slice(axis = 0, start = 0, end = whole[axis]) {
      const shape = whole.with(axis, end - start);
      const [before, after] = [elementCount(whole.slice(0, axis)), elementCount(whole.slice(axis + 1))];
      const [count, step] = fortran ? [after, before * width] : [before, after * width];
      const runs = { start: layout.offset + start * step, length: (end - start) * step, stride: whole[axis] * step };
      const selected = await bytes.select({ ...runs, count });
      if (fortran) requireShares(readers, 16 * elementCount(shape), name, 'Save it in C order, to be read in parts.');
      const read = (first: number, length: number, scratch?: Buffer): Float64Array =>
        decodeValues(selected.read(first * width, length * width, scratch), layout);
      const source = fortran
        ? inMemory(name, { shape, values: fromColumnMajor(shape, read(0, elementCount(shape))) })
        : { name, shape, read };
      return { ...source, epsilon, origin: { axis, start } };
    },
  };
}

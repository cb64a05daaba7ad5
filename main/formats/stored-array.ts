import { elementCount, FLOAT32_EPSILON, inMemory, requireLength, type StoredArray } from './arrays';
import type { ByteSource, StoredBytes } from './bytes';
import { fromColumnMajor } from './column-major';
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

/** A buffer holds at most 4 GiB, so more values than this are decoded a piece at a time. */
export const PIECE_VALUES = 2 ** 21;

function readValues(
  bytes: ByteSource,
  layout: ArrayLayout,
  first: number,
  count: number,
  scratch?: Buffer,
): Float64Array {
  const width = ELEMENT_ARRAYS[layout.dtype].BYTES_PER_ELEMENT;
  if (count <= PIECE_VALUES) return decodeValues(bytes.read(first * width, count * width, scratch), layout);
  const values = new Float64Array(count);
  for (let at = 0; at < count; at += PIECE_VALUES) {
    const length = Math.min(PIECE_VALUES, count - at);
    // The bytes are read to where their values go.
    values.set(readValues(bytes, layout, first + at, length, Buffer.from(values.buffer, 8 * at, 8 * length)), at);
  }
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
      if (fortran) requireLength(elementCount(shape), `${name}, in Fortran order,`);
      const runs = { start: layout.offset + start * step, length: (end - start) * step, stride: whole[axis] * step };
      const selected = await bytes.select({ ...runs, count });
      if (fortran) requireShares(readers, 16 * elementCount(shape), name, 'Save it in C order, to be read in parts.');
      const read = (first: number, length: number, scratch?: Buffer): Float64Array =>
        readValues(selected, layout, first, length, scratch);
      const source = fortran
        ? inMemory(name, { shape, values: fromColumnMajor(shape, read(0, elementCount(shape))) })
        : { name, shape, read };
      return { ...source, epsilon, origin: { axis, start } };
    },
  };
}

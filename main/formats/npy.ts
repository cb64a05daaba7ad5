import { UserError } from '../support/errors';
import {
  type ArraySource,
  type DenseArray,
  elementCount,
  FLOAT32_EPSILON,
  formatShape,
  fromColumnMajor,
  inMemory,
  requireMemory,
} from './arrays';

const MAGIC = Buffer.from('\x93NUMPY', 'latin1');
const MAX_HEADER_BYTES = 65_535;
const MAX_AXES = 32;

const ARRAYS = {
  f8: Float64Array,
  f4: Float32Array,
  i8: BigInt64Array,
  u8: BigUint64Array,
  i4: Int32Array,
  u4: Uint32Array,
  i2: Int16Array,
  u2: Uint16Array,
  i1: Int8Array,
  u1: Uint8Array,
} as const;

/** Bytes that are read as they are needed. */
export interface ByteSource {
  length: number;
  /** The result may lie in `scratch`. */
  read(start: number, count: number, scratch?: Buffer): Buffer;
}

export const isNpy = (bytes: Uint8Array): boolean => MAGIC.equals(bytes.subarray(0, MAGIC.length));

function decodeValues(body: Uint8Array, type: keyof typeof ARRAYS, bigEndian: boolean): Float64Array {
  const width = ARRAYS[type].BYTES_PER_ELEMENT;
  const aligned = bigEndian || body.byteOffset % width ? new Uint8Array(body) : body;
  if (bigEndian && width > 1) Buffer.from(aligned.buffer)[`swap${8 * width}` as 'swap16' | 'swap32' | 'swap64']();
  const data = new ARRAYS[type](aligned.buffer as ArrayBuffer, aligned.byteOffset, body.length / width);
  if (data instanceof Float64Array) return data;
  return data instanceof BigInt64Array || data instanceof BigUint64Array
    ? Float64Array.from(data as Iterable<bigint>, Number)
    : new Float64Array(data);
}

/** An array in C order stays in `bytes` until parts of it are read. `source` names it in messages. */
export function openNpy(bytes: ByteSource, source: string): ArraySource {
  const refuse = (reason: string): never => {
    throw new UserError(`${source} is not a valid NumPy file: ${reason}. Write or copy it again.`);
  };
  const file = bytes.read(0, Math.min(bytes.length, 12 + MAX_HEADER_BYTES));
  if (!isNpy(file)) refuse('it does not start as one');
  if (file.length < 12) refuse('it is cut off in its header');
  const [headerStart, headerBytes] = file[6] === 1 ? [10, file.readUInt16LE(8)] : [12, file.readUInt32LE(8)];
  if (headerBytes > MAX_HEADER_BYTES) refuse(`its header claims ${headerBytes} bytes`);
  const bodyStart = headerStart + headerBytes;
  if (bodyStart > file.length) refuse('it is cut off in its header');

  const header = file.toString('latin1', headerStart, bodyStart);
  const field = (name: string, pattern: string): string =>
    new RegExp(`['"]${name}['"]\\s*:\\s*${pattern}`).exec(header)?.[1] ?? refuse(`its header has no plain ${name}`);
  const descriptor = field('descr', `['"]([^'"]{1,20})['"]`);
  const fortran = field('fortran_order', '(True|False)') === 'True';
  const shape = (field('shape', '\\(([\\d\\s,L]*)\\)').match(/\d+/g) ?? []).map(Number);
  if (shape.length > MAX_AXES || !shape.every(Number.isSafeInteger)) refuse('its shape is too large');

  const type = descriptor.replace(/^[<>|=]/, '') as keyof typeof ARRAYS;
  if (!Object.hasOwn(ARRAYS, type)) {
    throw new UserError(`${source} holds values of type "${descriptor}". Save them as float64, float32 or integers.`);
  }
  const count = elementCount(shape);
  const width = ARRAYS[type].BYTES_PER_ELEMENT;
  const [needed, held] = [count * width, bytes.length - bodyStart];
  if (held !== needed) {
    refuse(
      `${held < needed ? 'it is cut off: ' : ''}shape ${formatShape(shape)} needs ${needed} bytes, and it has ${held}`,
    );
  }
  const read = (start: number, length: number, scratch?: Buffer): Float64Array =>
    decodeValues(bytes.read(bodyStart + start * width, length * width, scratch), type, descriptor.startsWith('>'));
  const epsilon = type === 'f4' ? FLOAT32_EPSILON : undefined;
  if (!fortran) return { name: source, shape, epsilon, read };
  requireMemory(16 * count, source);
  return inMemory(source, { shape, values: fromColumnMajor(shape, read(0, count)) }, epsilon);
}

export function encodeNpy({ shape, values }: DenseArray): Uint8Array {
  const fields = `{'descr': '<f8', 'fortran_order': False, 'shape': ${formatShape(shape)}, }`;
  const header = `${fields.padEnd(Math.ceil((fields.length + 11) / 64) * 64 - 11)}\n`;
  const preamble = Buffer.of(1, 0, header.length & 0xff, header.length >> 8);
  const body = new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
  return Buffer.concat([MAGIC, preamble, Buffer.from(header), body]);
}

import { UserError } from '../support/errors';
import { elementCount, formatShape, type StoredArray } from './arrays';
import type { StoredBytes } from './bytes';
import { ELEMENT_ARRAYS, type ElementType } from './elements';
import type { Readers } from './readers';
import { storedArray } from './stored-array';

const MAGIC = Buffer.from('\x93NUMPY', 'latin1');
const MAX_HEADER_BYTES = 65_535;
const MAX_AXES = 32;

export const isNpy = (bytes: Uint8Array): boolean => MAGIC.equals(bytes.subarray(0, MAGIC.length));

/** `source` names the array in messages. */
export async function openNpy(bytes: StoredBytes, source: string, readers: Readers): Promise<StoredArray> {
  const refuse = (reason: string): never => {
    throw new UserError(`${source} is not a valid NumPy file: ${reason}. Write or copy it again.`);
  };
  const file = await bytes.head(12 + MAX_HEADER_BYTES);
  if (!isNpy(file)) refuse('it does not start as one');
  if (file.length < 12) refuse('it is cut off in its header');
  const [headerStart, headerBytes] = file[6] === 1 ? [10, file.readUInt16LE(8)] : [12, file.readUInt32LE(8)];
  if (headerBytes > MAX_HEADER_BYTES) refuse(`its header claims ${headerBytes} bytes`);
  const offset = headerStart + headerBytes;
  if (offset > file.length) refuse('it is cut off in its header');

  const header = file.toString('latin1', headerStart, offset);
  const field = (name: string, pattern: string): string =>
    new RegExp(`['"]${name}['"]\\s*:\\s*${pattern}`).exec(header)?.[1] ?? refuse(`its header has no plain ${name}`);
  const descriptor = field('descr', `['"]([^'"]{1,20})['"]`);
  const fortran = field('fortran_order', '(True|False)') === 'True';
  const shape = (field('shape', '\\(([\\d\\s,L]*)\\)').match(/\d+/g) ?? []).map(Number);
  if (shape.length > MAX_AXES || !shape.every(Number.isSafeInteger)) refuse('its shape is too large');

  const [, kind = '', width] = /^[<>|=]?([fiu])([1248])$/.exec(descriptor) ?? [];
  const dtype = `${kind.toUpperCase()}${8 * Number(width)}` as ElementType;
  if (!Object.hasOwn(ELEMENT_ARRAYS, dtype)) {
    throw new UserError(`${source} holds values of type "${descriptor}". Save them as float64, float32 or integers.`);
  }
  const [needed, held] = [elementCount(shape) * Number(width), bytes.length - offset];
  if (held !== needed) {
    refuse(
      `${held < needed ? 'it is cut off: ' : ''}shape ${formatShape(shape)} needs ${needed} bytes, and it has ${held}`,
    );
  }
  return storedArray(source, bytes, { dtype, shape, offset, fortran, bigEndian: descriptor.startsWith('>') }, readers);
}

/** For float64 values that follow it in C order. */
export function npyHeader(shape: readonly number[]): Buffer {
  const fields = `{'descr': '<f8', 'fortran_order': False, 'shape': ${formatShape(shape)}, }`;
  const header = `${fields.padEnd(Math.ceil((fields.length + 11) / 64) * 64 - 11)}\n`;
  return Buffer.concat([MAGIC, Buffer.of(1, 0, header.length & 0xff, header.length >> 8), Buffer.from(header)]);
}

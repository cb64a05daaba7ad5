import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { UserError } from '../support/errors';
import { formatBytes } from '../support/units';
import { type DenseArray, elementCount } from './arrays';
import { npyHeader } from './npy';
import { MAX_NPZ_BYTES, npzChunks } from './npz';
import { safetensorsHeader } from './safetensors';

/** An array that is written as it comes. Formats that hold only a table get one of `columns` columns. */
export interface ArrayStream {
  shape: readonly number[];
  columns: number;
  /** All its values, row by row or column by column, in parts that are small enough to be text. */
  pieces(order: 'rows' | 'columns'): Iterable<Float64Array>;
}

function* binary(header: Uint8Array, pieces: Iterable<Float64Array>): Generator<Uint8Array> {
  yield header;
  for (const values of pieces) yield new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
}

export const npyChunks = ({ shape, values }: DenseArray): Iterable<Uint8Array> => binary(npyHeader(shape), [values]);

/** Each value as the shortest text that reads back as the same double. */
function* text(header: string, pieces: Iterable<Float64Array>, perLine: number): Generator<Uint8Array> {
  yield Buffer.from(header);
  let written = 0;
  for (const values of pieces) {
    let lines = '';
    for (const value of values) lines += `${value}${++written % perLine ? ',' : '\n'}`;
    yield Buffer.from(lines, 'latin1');
  }
}

const extensionOf = (path: string): string => path.slice(path.lastIndexOf('.')).toLowerCase();

/** Says so before any work is done, if a file cannot hold this many values. */
export function requireWritable(path: string, count: number): void {
  if (extensionOf(path) !== '.npz' || 8 * count <= MAX_NPZ_BYTES) return;
  throw new UserError(`${path} would hold ${formatBytes(8 * count)}, and the limit is 4 GiB. Write a .npy instead.`);
}

/** A file in the format that the extension of `path` names. Formats that name their arrays use `name`. */
export function encodeArray(
  path: string,
  name: string,
  array: ArrayStream,
): Iterable<Uint8Array> | AsyncIterable<Uint8Array> {
  const { shape, columns } = array;
  const extension = extensionOf(path);
  if (extension === '.npy') return binary(npyHeader(shape), array.pieces('rows'));
  if (extension === '.npz') return npzChunks({ [name]: encodeArray('.npy', name, array) as Iterable<Uint8Array> });
  if (extension === '.safetensors') {
    return binary(safetensorsHeader([[name, { dtype: 'F64', shape }]]), array.pieces('rows'));
  }
  if (extension === '.csv') return text('', array.pieces('rows'), columns);
  const header = `%%MatrixMarket matrix array real general\n${elementCount(shape) / columns} ${columns}\n`;
  const chunks = text(header, array.pieces('columns'), 1);
  return extension === '.gz' ? pipeline(Readable.from(chunks), createGzip({ level: 1 }), () => undefined) : chunks;
}

import { basename } from 'node:path';
import { pipeline, Readable } from 'node:stream';
import { createGzip } from 'node:zlib';
import { UserError } from '../support/errors';
import { formatBytes } from '../support/units';
import { type DenseArray, elementCount } from './arrays';
import { npyHeader } from './npy';

/** The archives are written without Zip64. */
const MAX_NPZ_BYTES = 4 * 1024 ** 3 - 1024;

/** An array that is written as it comes. Formats that hold only a table get one of `columns` columns. */
export interface ArrayStream {
  shape: readonly number[];
  columns: number;
  /** All its values in small parts: whole rows, or else column by column. */
  pieces(order: 'rows' | 'columns'): Iterable<Float64Array>;
}

function* binary(header: Uint8Array, pieces: Iterable<Float64Array>): Generator<Uint8Array> {
  yield header;
  for (const values of pieces) yield new Uint8Array(values.buffer, values.byteOffset, values.byteLength);
}

export const npyChunks = ({ shape, values }: DenseArray): Iterable<Uint8Array> => binary(npyHeader(shape), [values]);

/** Strings of more values would outlive the garbage collector's young generation, and take half as long again. */
const VALUES_PER_STRING = 4096;

/** Each value as the shortest text that reads back as the same double. Pieces are whole lines. */
function* text(header: string, pieces: Iterable<Float64Array>, perLine: number): Generator<Uint8Array> {
  yield Buffer.from(header);
  const step = Math.ceil(VALUES_PER_STRING / perLine) * perLine;
  for (const values of pieces) {
    const parts = [];
    for (let start = 0; start < values.length; start += step) {
      const part = values.subarray(start, start + step);
      const line = (_: unknown, index: number): string => part.subarray(index * perLine, (index + 1) * perLine).join();
      const lines = perLine === 1 ? part : Array.from({ length: part.length / perLine }, line);
      parts.push(Buffer.from(`${lines.join('\n')}\n`, 'latin1'));
    }
    yield Buffer.concat(parts);
  }
}

const extensionOf = (path: string): string => path.slice(path.lastIndexOf('.')).toLowerCase();

/** Says so before any work is done, if a file cannot hold this many values. */
export function requireWritable(path: string, count: number): void {
  if (extensionOf(path) !== '.npz' || 8 * count <= MAX_NPZ_BYTES) return;
  throw new UserError(
    `${basename(path)} would hold ${formatBytes(8 * count)}, and the limit is 4 GiB. Write a .npy instead.`,
  );
}

/** A file in the format that the extension of `path` names. Formats that name their arrays use `name`. */
export async function* encodeArray(path: string, name: string, array: ArrayStream): AsyncGenerator<Uint8Array> {
  const { shape, columns } = array;
  const npy = (): Iterable<Uint8Array> => binary(npyHeader(shape), array.pieces('rows'));
  const matrixMarket = (): Iterable<Uint8Array> => {
    const header = `%%MatrixMarket matrix array real general\n${elementCount(shape) / columns} ${columns}\n`;
    return text(header, array.pieces('columns'), 1);
  };
  switch (extensionOf(path)) {
    case '.npy':
      return yield* npy();
    case '.npz':
      return yield* (await import('./npz-writer')).npzChunks({ [name]: npy() });
    case '.safetensors': {
      const { safetensorsHeader } = await import('./safetensors');
      return yield* binary(safetensorsHeader([[name, { dtype: 'F64', shape }]]), array.pieces('rows'));
    }
    case '.csv':
      return yield* text('', array.pieces('rows'), columns);
    case '.gz':
      return yield* pipeline(Readable.from(matrixMarket()), createGzip({ level: 1 }), () => undefined);
    default:
      return yield* matrixMarket();
  }
}

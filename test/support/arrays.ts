// Files of arrays, made and read whole.
import { buffer } from 'node:stream/consumers';
import { ArrayReader } from '../../main/formats/array-reader';
import { encodeArray, npyChunks } from '../../main/formats/array-writer';
import { type DenseArray, elementCount } from '../../main/formats/arrays';
import { npzChunks } from '../../main/formats/npz-writer';
import { LONE_READER } from '../../main/formats/readers';
import { pickArray } from '../../main/workloads/solver/named-arrays';

export const encodeNpy = (array: DenseArray) => Buffer.concat([...npyChunks(array)]);

export function encodeNpz(arrays: Record<string, DenseArray>) {
  const members = Object.entries(arrays).map(([name, array]) => [name, npyChunks(array)]);
  return Buffer.concat([...npzChunks(Object.fromEntries(members))]);
}

/** As `numpy.save` writes `numpy.asfortranarray(array)`. */
export function encodeFortran({ shape, values }: DenseArray) {
  const placeOf = (at: number) =>
    shape.reduce((place, size, axis) => place * size + (Math.floor(at / elementCount(shape.slice(0, axis))) % size), 0);
  const file = encodeNpy({ shape, values: values.map((_, at) => values[placeOf(at)]) });
  file.write('True, ', file.indexOf('False,'));
  return file;
}

/** In the format that `name` ends with, and as a table of `columns` columns where that is all it holds. */
export function encodeAs(name: string, { shape, values }: DenseArray, columns: number) {
  const rows = values.length / columns;
  const byColumns = values.map((_, at) => values[(at % rows) * columns + Math.floor(at / rows)]);
  const pieces = (order: string) => [order === 'rows' ? values : byColumns];
  return buffer(encodeArray(name, 'x', { shape, columns, pieces }));
}

export async function readArray(path: string, { threads = 1, pieceBytes = undefined as number | undefined } = {}) {
  const reader = new ArrayReader({ readers: LONE_READER, threads, pieceBytes });
  try {
    const array = await (await pickArray(await reader.open(path), 'x', path)).slice();
    return { shape: array.shape, values: array.read(0, elementCount(array.shape)) };
  } finally {
    await reader.close();
  }
}

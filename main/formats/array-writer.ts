import { gzipSync } from 'node:zlib';
import type { DenseArray } from './arrays';
import { encodeNpy } from './npy';
import { encodeNpz } from './npz';
import { encodeSafetensors } from './safetensors';

const VALUES_PER_PIECE = 16_384;

/** Shortest text that reads back as the same double, in pieces, since a string has a limit on its length. */
function formatValues(header: string, count: number, format: (index: number) => string): Buffer {
  const pieces = [Buffer.from(header)];
  for (let start = 0; start < count; start += VALUES_PER_PIECE) {
    let text = '';
    for (let index = start; index < Math.min(count, start + VALUES_PER_PIECE); index++) text += format(index);
    pieces.push(Buffer.from(text, 'latin1'));
  }
  return Buffer.concat(pieces);
}

/**
 * A file in the format that the extension of `path` names. Formats that name their arrays use `name`; those that hold
 * only a table get one with `columns` columns.
 */
export function encodeArray(path: string, name: string, array: DenseArray, columns: number): Uint8Array {
  const { shape, values } = array;
  const rows = values.length / columns;
  const extension = path.slice(path.lastIndexOf('.')).toLowerCase();
  if (extension === '.npy') return encodeNpy(array);
  if (extension === '.npz') return encodeNpz({ [name]: array });
  if (extension === '.safetensors') return encodeSafetensors([[name, { dtype: 'F64', shape, data: values }]]);
  if (extension === '.csv') {
    return formatValues('', values.length, (index) => `${values[index]}${(index + 1) % columns ? ',' : '\n'}`);
  }
  const header = `%%MatrixMarket matrix array real general\n${rows} ${columns}\n`;
  const text = formatValues(
    header,
    values.length,
    (index) => `${values[(index % rows) * columns + Math.floor(index / rows)]}\n`,
  );
  return extension === '.gz' ? gzipSync(text, { level: 1 }) : text;
}

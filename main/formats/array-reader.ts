import { createReadStream, readSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { UserError, hasCode } from '../support/errors';
import { type ArraySource, FLOAT32_EPSILON, inMemory } from './arrays';
import { type CoordinateMatrix, parseMatrixMarket } from './matrix-market';
import { type ByteSource, isNpy, openNpy } from './npy';
import { openNpz } from './npz';
import { readSafetensors, type StoredTensor, toFloat64 } from './safetensors';

const CHUNK_BYTES = 1024 ** 2;

/** What a file of numbers holds. A .npy file's one array has the empty name. */
export type ArrayFile = { matrix: CoordinateMatrix } | { arrays: Map<string, () => ArraySource> };

async function readMatrixMarket(path: string, gzipped: boolean): Promise<CoordinateMatrix> {
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  // An error of either stream reaches the parser through the last one.
  const text = gzipped ? pipeline(file, createGunzip({ chunkSize: CHUNK_BYTES }), () => undefined) : file;
  try {
    return await parseMatrixMarket(text, path);
  } catch (error) {
    if (!hasCode(error, 'Z_BUF_ERROR', 'Z_DATA_ERROR')) throw error;
    throw new UserError(`${path} is cut off or damaged: ${error.message}. Write or copy it again.`);
  }
}

function fromTensor(name: string, tensor: StoredTensor): ArraySource {
  const values = tensor.dtype === 'F64' ? tensor.data : toFloat64(tensor);
  return inMemory(name, { shape: tensor.shape, values }, tensor.dtype === 'F32' ? FLOAT32_EPSILON : undefined);
}

/** Opens Matrix Market, NumPy and safetensors files. NumPy arrays are read in parts, until `close`. */
export class ArrayReader {
  private readonly handles: FileHandle[] = [];

  async open(path: string): Promise<ArrayFile> {
    const bytes = await this.openBytes(path);
    const start = bytes.read(0, Math.min(bytes.length, 6));
    if (isNpy(start) || /\.npy$/i.test(path)) return { arrays: new Map([['', () => openNpy(bytes, path)]]) };
    if (/\.npz$/i.test(path)) return { arrays: await openNpz(path, bytes) };
    if (!/\.safetensors$/i.test(path)) return { matrix: await readMatrixMarket(path, start[0] === 0x1f) };
    const { tensors } = await readSafetensors(path);
    return {
      arrays: new Map([...tensors].map(([name, tensor]) => [name, () => fromTensor(`"${name}" in ${path}`, tensor)])),
    };
  }

  async close(): Promise<void> {
    await Promise.all(this.handles.splice(0).map((handle) => handle.close()));
  }

  private async openBytes(path: string): Promise<ByteSource> {
    const handle = await open(path);
    this.handles.push(handle);
    const info = await handle.stat();
    if (!info.isFile()) throw new UserError(`${path} is not a file. Give the path of a file.`);
    const read = (start: number, count: number, scratch?: Buffer): Buffer => {
      const bytes = scratch && count <= scratch.length ? scratch.subarray(0, count) : Buffer.allocUnsafeSlow(count);
      for (let done = 0, got; done < count; done += got) {
        got = readSync(handle.fd, bytes, done, Math.min(count - done, 2 ** 30), start + done);
        if (got === 0) throw new UserError(`${path} was cut off while it was being read. Run again once it is whole.`);
      }
      return bytes;
    };
    return { length: info.size, read };
  }
}

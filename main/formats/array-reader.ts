import { type FileHandle, open, stat } from 'node:fs/promises';
import { UserError } from '../support/errors';
import type { StoredArray } from './arrays';
import { fileBytes, inPlace } from './bytes';
import type { CoordinateMatrix } from './entries';
import { type ParseOptions, readMatrixMarket } from './matrix-market/reader';
import { isNpy, openNpy } from './npy';
import { LONE_READER } from './readers';

const GZIP_MAGIC = 0x1f;

export type NamedArrays = Map<string, () => Promise<StoredArray>>;

/** What a file of numbers holds. A .npy file's one array has the empty name. */
export type ArrayFile = { matrix: CoordinateMatrix } | { arrays: NamedArrays };

/** Opens Matrix Market, NumPy and safetensors files. Their arrays can be read in parts, until `close`. */
export class ArrayReader {
  private readonly handles: FileHandle[] = [];

  constructor(private readonly options: ParseOptions = { readers: LONE_READER, threads: 1 }) {}

  async open(path: string): Promise<ArrayFile> {
    const { readers } = this.options;
    // Opening a pipe would wait for its writer.
    const info = await stat(path);
    if (!info.isFile()) throw new UserError(`${path} is not a file. Give the path of a file.`);
    const handle = await open(path);
    this.handles.push(handle);
    const bytes = fileBytes(handle.fd, info.size, path);
    const start = bytes.read(0, Math.min(bytes.length, 6));
    if (isNpy(start) || /\.npy$/i.test(path))
      return { arrays: new Map([['', () => openNpy(inPlace(bytes), path, readers)]]) };
    if (/\.npz$/i.test(path)) return { arrays: await (await import('./npz')).openNpz(bytes, path, readers) };
    if (/\.safetensors$/i.test(path)) return { arrays: (await import('./safetensors')).openSafetensors(bytes, path) };
    const file = { path, descriptor: handle.fd, length: info.size, gzipped: start[0] === GZIP_MAGIC };
    return { matrix: await readMatrixMarket(file, this.options) };
  }

  async close(): Promise<void> {
    await Promise.all(this.handles.splice(0).map((handle) => handle.close()));
  }
}

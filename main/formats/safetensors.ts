import { z } from 'zod';
import { UserError } from '../support/errors';
import { readBytes, writeAtomic } from '../support/files';
import { elementCount, type StoredArray } from './arrays';
import { type ByteSource, inPlace, memoryBytes } from './bytes';
import { ELEMENT_ARRAYS, type ElementType, type Elements, valuesOf } from './elements';
import { storedArray } from './stored-array';

const MAX_FILE_BYTES = 2 * 1024 ** 3 - 1;
const MAX_HEADER_BYTES = 16 * 1024 ** 2;
const LENGTH_BYTES = 8;
const METADATA = '__metadata__';

export type StoredTensor = Elements & { shape: readonly number[] };

export interface TensorFile {
  tensors: Map<string, StoredTensor>;
  metadata: Record<string, string>;
}

const count = z.int().nonnegative();
const entrySchema = z.object({
  dtype: z.enum(Object.keys(ELEMENT_ARRAYS) as ElementType[]),
  shape: z.array(count).max(32),
  data_offsets: z.tuple([count, count]),
});
const metadataSchema = z.record(z.string(), z.string()).nullish();

/** A tensor as the header lists it. `start` and `end` count from the start of the file. */
interface Listed {
  name: string;
  dtype: ElementType;
  shape: readonly number[];
  start: number;
  end: number;
}

function parseHeader(bytes: ByteSource, refuse: (reason: string) => never): { header: object; bodyStart: number } {
  if (bytes.length < LENGTH_BYTES) refuse(`it holds only ${bytes.length} bytes`);
  const length = Number(bytes.read(0, LENGTH_BYTES).readBigUInt64LE());
  if (length > MAX_HEADER_BYTES) refuse(`its header claims ${length} bytes, and the limit is ${MAX_HEADER_BYTES}`);
  if (LENGTH_BYTES + length > bytes.length) refuse('it ends inside its header');
  const text = new TextDecoder().decode(bytes.read(LENGTH_BYTES, length));
  let header: unknown;
  try {
    header = JSON.parse(text);
  } catch {
    refuse('its header is not JSON');
  }
  if (typeof header !== 'object' || header === null || Array.isArray(header)) refuse('its header is not an object');
  return { header, bodyStart: LENGTH_BYTES + length };
}

function listTensors(bytes: ByteSource, source: string): { listed: Listed[]; metadata: TensorFile['metadata'] } {
  const refuse = (reason: string): never => {
    throw new UserError(`${source} is not a valid safetensors file: ${reason}. Write or copy it again.`);
  };
  const { header, bodyStart } = parseHeader(bytes, refuse);
  const { [METADATA]: rawMetadata, ...rawEntries } = header as Record<string, unknown>;
  const metadata = metadataSchema.safeParse(rawMetadata);
  if (!metadata.success) refuse(`${METADATA} must map names to strings`);

  const entries = Object.entries(rawEntries).map(([name, raw]) => {
    const { data, error } = entrySchema.safeParse(raw);
    return { name, ...(data ?? refuse(`tensor "${name}" has a bad ${String(error.issues[0]?.path[0] ?? 'entry')}`)) };
  });
  entries.sort(({ data_offsets: a }, { data_offsets: b }) => a[0] - b[0] || a[1] - b[1]);

  // Refusing overlap, as the format does, also bounds the memory that a small file can claim.
  const bodyLength = bytes.length - bodyStart;
  let covered = 0;
  const listed = entries.map(({ name, dtype, shape, data_offsets: [start, end] }) => {
    const needed = elementCount(shape) * ELEMENT_ARRAYS[dtype].BYTES_PER_ELEMENT;
    if (end - start !== needed) {
      refuse(`tensor "${name}" of shape [${shape.join(', ')}] needs ${needed} bytes, not ${end - start}`);
    }
    if (start !== covered) refuse(`tensor "${name}" starts at byte ${start}, not at ${covered}`);
    if (end > bodyLength) refuse(`it ends inside tensor "${name}"`);
    covered = end;
    return { name, dtype, shape, start: bodyStart + start, end: bodyStart + end };
  });
  if (covered < bodyLength) refuse(`${bodyLength - covered} bytes follow its last tensor`);
  return { listed, metadata: metadata.data ?? {} };
}

/** `source` names the bytes in messages. The tensors own their memory. */
export function decodeSafetensors(bytes: Uint8Array, source: string): TensorFile {
  const file = memoryBytes(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length));
  const { listed, metadata } = listTensors(file, source);
  const tensors = listed.map(({ name, dtype, shape, start, end }) => {
    const data = new ELEMENT_ARRAYS[dtype](new Uint8Array(bytes.subarray(start, end)).buffer);
    return [name, { dtype, shape, data } as StoredTensor] as const;
  });
  return { tensors: new Map(tensors), metadata };
}

/** The tensors stay in the file until parts of them are read, so it may be of any size. */
export function openSafetensors(file: ByteSource, path: string): Map<string, () => Promise<StoredArray>> {
  return new Map(
    listTensors(file, path).listed.map(({ name, dtype, shape, start }) => [
      name,
      async () => storedArray(`"${name}" in ${path}`, inPlace(file), { dtype, shape, offset: start }),
    ]),
  );
}

/** For tensors that follow it in this order. */
export function safetensorsHeader(
  tensors: (readonly [string, Pick<StoredTensor, 'dtype' | 'shape'>])[],
  metadata: Record<string, string> = {},
): Buffer {
  let offset = 0;
  const entries = tensors.map(([name, { dtype, shape }]) => {
    const bytes = elementCount(shape) * ELEMENT_ARRAYS[dtype].BYTES_PER_ELEMENT;
    return [name, { dtype, shape, data_offsets: [offset, (offset += bytes)] }] as const;
  });
  const json = Buffer.from(JSON.stringify({ [METADATA]: metadata, ...Object.fromEntries(entries) }));
  const header = Buffer.alloc(LENGTH_BYTES + Math.ceil(json.length / 8) * 8, ' ');
  header.writeBigUInt64LE(BigInt(header.length - LENGTH_BYTES));
  json.copy(header, LENGTH_BYTES);
  return header;
}

export function encodeSafetensors(
  tensors: Iterable<readonly [string, StoredTensor]>,
  metadata: Record<string, string> = {},
): Uint8Array {
  // Widest elements first, so that every tensor is aligned for readers that map the file.
  const ordered = [...tensors].sort(([, a], [, b]) => b.data.BYTES_PER_ELEMENT - a.data.BYTES_PER_ELEMENT);
  const bodies = ordered.map(([name, { shape, data }]) => {
    if (elementCount(shape) === data.length) return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
    throw new Error(`Tensor "${name}" has shape [${shape.join(', ')}] but ${data.length} elements.`);
  });
  return Buffer.concat([safetensorsHeader(ordered, metadata), ...bodies]);
}

export async function readSafetensors(path: string): Promise<TensorFile> {
  return decodeSafetensors(await readBytes(path, MAX_FILE_BYTES), path);
}

export async function writeSafetensors(
  path: string,
  tensors: Iterable<readonly [string, StoredTensor]>,
  metadata: Record<string, string> = {},
): Promise<void> {
  await writeAtomic(path, encodeSafetensors(tensors, metadata));
}

/** The tensor of that name, or an error that lists what `source` does hold. */
export function requireTensor(file: TensorFile, name: string, source: string): StoredTensor {
  const tensor = file.tensors.get(name);
  if (tensor) return tensor;
  const names = [...file.tensors.keys()];
  const held = names.slice(0, 8).join(', ') + (names.length > 8 ? `, and ${names.length - 8} more` : '');
  throw new UserError(`${source} has no tensor named "${name}". It holds: ${held || 'nothing'}.`);
}

export const toFloat32 = (tensor: StoredTensor): Float32Array => new Float32Array(valuesOf(tensor));
export const toFloat64 = (tensor: StoredTensor): Float64Array => new Float64Array(valuesOf(tensor));

export const storedReals = (
  data: Float32Array | Float64Array,
  shape: readonly number[] = [data.length],
): StoredTensor => (data instanceof Float64Array ? { dtype: 'F64', shape, data } : { dtype: 'F32', shape, data });

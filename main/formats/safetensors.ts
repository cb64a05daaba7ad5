import { z } from 'zod';
import { UserError } from '../support/errors';
import { readBytes, writeAtomic } from '../support/files';

export const MAX_FILE_BYTES = 2 * 1024 ** 3 - 1;
export const MAX_HEADER_BYTES = 16 * 1024 ** 2;
const LENGTH_BYTES = 8;
const METADATA = '__metadata__';

/** F16 and BF16 elements are kept as their bit patterns; `toFloat32` gives their values. */
const ARRAYS = {
  F64: Float64Array,
  F32: Float32Array,
  F16: Uint16Array,
  BF16: Uint16Array,
  I64: BigInt64Array,
  U64: BigUint64Array,
  I32: Int32Array,
  U32: Uint32Array,
  I16: Int16Array,
  U16: Uint16Array,
  I8: Int8Array,
  U8: Uint8Array,
  BOOL: Uint8Array,
} as const;

export type StoredType = keyof typeof ARRAYS;

export type StoredTensor = {
  [T in StoredType]: { dtype: T; shape: readonly number[]; data: (typeof ARRAYS)[T]['prototype'] };
}[StoredType];

export interface TensorFile {
  tensors: Map<string, StoredTensor>;
  metadata: Record<string, string>;
}

const count = z.int().nonnegative();
const entrySchema = z.object({
  dtype: z.enum(Object.keys(ARRAYS) as StoredType[]),
  shape: z.array(count).max(32),
  data_offsets: z.tuple([count, count]),
});
const metadataSchema = z.record(z.string(), z.string()).nullish();

const elementsOf = (shape: readonly number[]): number => shape.reduce((product, size) => product * size, 1);

function parseHeader(bytes: Uint8Array, refuse: (reason: string) => never): { header: object; body: Uint8Array } {
  if (bytes.length < LENGTH_BYTES) refuse(`it holds only ${bytes.length} bytes`);
  const length = Number(new DataView(bytes.buffer, bytes.byteOffset).getBigUint64(0, true));
  if (length > MAX_HEADER_BYTES) refuse(`its header claims ${length} bytes, and the limit is ${MAX_HEADER_BYTES}`);
  const end = LENGTH_BYTES + length;
  if (end > bytes.length) refuse('it ends inside its header');
  let header: unknown;
  try {
    header = JSON.parse(new TextDecoder().decode(bytes.subarray(LENGTH_BYTES, end)));
  } catch {
    refuse('its header is not JSON');
  }
  if (typeof header !== 'object' || header === null || Array.isArray(header)) refuse('its header is not an object');
  return { header, body: bytes.subarray(end) };
}

/** `source` names the bytes in messages. The tensors own their memory. */
export function decodeSafetensors(bytes: Uint8Array, source: string): TensorFile {
  const refuse = (reason: string): never => {
    throw new UserError(`${source} is not a valid safetensors file: ${reason}. Write or copy it again.`);
  };
  const { header, body } = parseHeader(bytes, refuse);
  const { [METADATA]: rawMetadata, ...rawEntries } = header as Record<string, unknown>;
  const metadata = metadataSchema.safeParse(rawMetadata);
  if (!metadata.success) refuse(`${METADATA} must map names to strings`);

  const entries = Object.entries(rawEntries).map(([name, raw]) => {
    const { data, error } = entrySchema.safeParse(raw);
    return { name, ...(data ?? refuse(`tensor "${name}" has a bad ${String(error.issues[0]?.path[0] ?? 'entry')}`)) };
  });
  entries.sort(({ data_offsets: a }, { data_offsets: b }) => a[0] - b[0] || a[1] - b[1]);

  // Refusing overlap, as the format does, also bounds the memory that a small file can claim.
  const tensors = new Map<string, StoredTensor>();
  let covered = 0;
  for (const { name, dtype, shape, data_offsets } of entries) {
    const [start, end] = data_offsets;
    const needed = elementsOf(shape) * ARRAYS[dtype].BYTES_PER_ELEMENT;
    if (end - start !== needed) {
      refuse(`tensor "${name}" of shape [${shape.join(', ')}] needs ${needed} bytes, not ${end - start}`);
    }
    if (start !== covered) refuse(`tensor "${name}" starts at byte ${start}, not at ${covered}`);
    if (end > body.length) refuse(`it ends inside tensor "${name}"`);
    const data = new ARRAYS[dtype](new Uint8Array(body.subarray(start, end)).buffer);
    tensors.set(name, { dtype, shape, data } as StoredTensor);
    covered = end;
  }
  if (covered < body.length) refuse(`${body.length - covered} bytes follow its last tensor`);
  return { tensors, metadata: metadata.data ?? {} };
}

export function encodeSafetensors(
  tensors: Iterable<readonly [string, StoredTensor]>,
  metadata: Record<string, string> = {},
): Uint8Array {
  // Widest elements first, so that every tensor is aligned for readers that map the file.
  const ordered = [...tensors].sort(([, a], [, b]) => b.data.BYTES_PER_ELEMENT - a.data.BYTES_PER_ELEMENT);
  let offset = 0;
  const entries = ordered.map(([name, { dtype, shape, data }]) => {
    if (elementsOf(shape) !== data.length) {
      throw new Error(`Tensor "${name}" has shape [${shape.join(', ')}] but ${data.length} elements.`);
    }
    return [name, { dtype, shape, data_offsets: [offset, (offset += data.byteLength)] }] as const;
  });
  const json = Buffer.from(JSON.stringify({ [METADATA]: metadata, ...Object.fromEntries(entries) }));
  const header = Buffer.alloc(LENGTH_BYTES + Math.ceil(json.length / 8) * 8, ' ');
  header.writeBigUInt64LE(BigInt(header.length - LENGTH_BYTES));
  json.copy(header, LENGTH_BYTES);
  const bodies = ordered.map(([, { data }]) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength));
  return Buffer.concat([header, ...bodies]);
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

function halfValue(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 0x1f;
  const fraction = (bits & 0x3ff) / 1024;
  if (exponent === 0x1f) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

function valuesOf(tensor: StoredTensor): ArrayLike<number> {
  switch (tensor.dtype) {
    case 'F16':
      return Float32Array.from(tensor.data, halfValue);
    case 'BF16':
      return new Float32Array(Uint32Array.from(tensor.data, (bits) => bits << 16).buffer);
    case 'I64':
    case 'U64':
      return Float64Array.from(tensor.data as Iterable<bigint>, Number);
    default:
      return tensor.data;
  }
}

export const toFloat32 = (tensor: StoredTensor): Float32Array => new Float32Array(valuesOf(tensor));
export const toFloat64 = (tensor: StoredTensor): Float64Array => new Float64Array(valuesOf(tensor));

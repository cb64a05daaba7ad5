import { crc32, inflateRawSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { type Entry, openPromise } from 'yauzl';
import { UserError, describeError } from '../support/errors';
import { type ArraySource, type DenseArray, requireMemory } from './arrays';
import { type ByteSource, encodeNpy, openNpy } from './npy';

export const MAX_MEMBERS = 4096;
const CHECK_BYTES = 256 * 1024;

function memberBytes(file: ByteSource, entry: Entry, offset: number, name: string): ByteSource {
  const { compressedSize, uncompressedSize: length } = entry;
  if (entry.compressionMethod === 0)
    return { length, read: (start, count, scratch) => file.read(offset + start, count, scratch) };
  requireMemory(compressedSize + length, name, 'Save it without compression, so that it can be read in parts.');
  const options = { maxOutputLength: Math.max(length, 1), chunkSize: Math.max(length, 64) };
  const bytes = inflateRawSync(file.read(offset, compressedSize), options);
  return { length: bytes.length, read: (start, count) => bytes.subarray(start, start + count) };
}

function checksum(bytes: ByteSource): number {
  const scratch = Buffer.allocUnsafeSlow(Math.min(CHECK_BYTES, bytes.length));
  let sum = 0;
  for (let at = 0; at < bytes.length; at += CHECK_BYTES) {
    sum = crc32(bytes.read(at, Math.min(CHECK_BYTES, bytes.length - at), scratch), sum);
  }
  return sum;
}

/** The members of the archive at `path`, whose bytes are `file`. Each is unpacked and checked when it is opened. */
export async function openNpz(path: string, file: ByteSource): Promise<Map<string, () => ArraySource>> {
  const refuse = (error: unknown): never => {
    if (error instanceof UserError) throw error;
    const reason = describeError(error).replace(/\.$/, '');
    throw new UserError(`${path} is cut off or damaged: ${reason}. Write or copy it again.`);
  };
  const members = new Map<string, () => ArraySource>();
  const archive = await openPromise(path, { autoClose: false }).catch(refuse);
  try {
    if (archive.entryCount > MAX_MEMBERS) {
      throw new UserError(`${path} has ${archive.entryCount} members, and the limit is ${MAX_MEMBERS}.`);
    }
    for await (const entry of archive.eachEntry()) {
      const { fileDataStart } = await archive.readLocalFileHeaderPromise(entry, { minimal: true });
      const key = entry.fileName.replace(/\.npy$/, '');
      const name = `"${key}" in ${path}`;
      members.set(key, () => {
        try {
          const bytes = memberBytes(file, entry, fileDataStart, name);
          return checksum(bytes) === entry.crc32 ? openNpy(bytes, name) : refuse(`the checksum of "${key}" is wrong`);
        } catch (error) {
          return refuse(error);
        }
      });
    }
  } catch (error) {
    refuse(error);
  } finally {
    archive.close();
  }
  return members;
}

/** Without compression and with a fixed date, so that equal arrays give equal files. */
export function encodeNpz(arrays: Readonly<Record<string, DenseArray>>): Uint8Array {
  const members = Object.entries(arrays).map(([name, array]) => [`${name}.npy`, encodeNpy(array)] as const);
  return zipSync(Object.fromEntries(members), { level: 0, mtime: new Date(1980, 0, 2) });
}

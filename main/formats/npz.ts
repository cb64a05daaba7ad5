import { pipeline, Readable } from 'node:stream';
import { crc32, createInflateRaw } from 'node:zlib';
import { type Entry, openPromise } from 'yauzl';
import { UserError, describeError } from '../support/errors';
import { formatBytes } from '../support/units';
import { type StoredArray } from './arrays';
import { type ByteSource, inPlace, keepRuns, memoryBytes, partOf, type Runs, type StoredBytes } from './bytes';
import { openNpy } from './npy';
import { type Readers, requireShares } from './readers';

const MAX_MEMBERS = 4096;
/** Of a compressed member, for one process. */
const MAX_UNPACKED_BYTES = 4 * 1024 ** 3;
const CHUNK_BYTES = 256 * 1024;

function* chunksOf(bytes: ByteSource, scratch?: Buffer): Generator<Buffer> {
  for (let at = 0; at < bytes.length; at += CHUNK_BYTES) {
    yield bytes.read(at, Math.min(CHUNK_BYTES, bytes.length - at), scratch);
  }
}

function refuse(path: string, error: unknown): never {
  if (error instanceof UserError) throw error;
  const reason = describeError(error).replace(/\.$/, '');
  throw new UserError(`${path} is cut off or damaged: ${reason}. Write or copy it again.`);
}

interface Member {
  path: string;
  key: string;
  entry: Entry;
  /** As they lie in the archive. */
  bytes: ByteSource;
}

const nameOf = ({ path, key }: Member): string => `"${key}" in ${path}`;

function requireChecksum({ path, key, entry }: Member, sum: number): void {
  if (sum !== entry.crc32) refuse(path, `the checksum of "${key}" is wrong`);
}

function uncompressed(member: Member, verify: boolean): StoredBytes {
  if (verify) {
    let sum = 0;
    for (const chunk of chunksOf(member.bytes, Buffer.allocUnsafeSlow(CHUNK_BYTES))) sum = crc32(chunk, sum);
    requireChecksum(member, sum);
  }
  return inPlace(member.bytes);
}

/** It can be read only from its start, so what is selected is kept as it passes. */
function compressed(member: Member, readers: Readers): StoredBytes {
  const { path, key, entry } = member;
  const length = entry.uncompressedSize;
  const keep = async (runs: Runs, toTheEnd: boolean): Promise<Buffer> => {
    const kept = Buffer.allocUnsafeSlow(runs.count * runs.length);
    const inflater = createInflateRaw({ chunkSize: CHUNK_BYTES });
    let [position, sum] = [0, 0];
    for await (const chunk of pipeline(Readable.from(chunksOf(member.bytes)), inflater, () => undefined)) {
      keepRuns(chunk, position, runs, kept);
      position += chunk.length;
      if (!toTheEnd && position >= kept.length) return kept;
      if (position > length) break;
      sum = crc32(chunk, sum);
    }
    if (position !== length) refuse(path, `"${key}" is not as long as it claims`);
    requireChecksum(member, sum);
    return kept;
  };
  const damaged = (error: unknown): never => refuse(path, error);
  return {
    length,
    head: (count) =>
      keep({ start: 0, length: Math.min(count, length), stride: length, count: 1 }, false).catch(damaged),
    async select(runs) {
      const [bytes, remedy] = [runs.count * runs.length, 'Save it without compression, to be read in parts.'];
      if (bytes > MAX_UNPACKED_BYTES) {
        throw new UserError(`${nameOf(member)} unpacks to ${formatBytes(bytes)}, and the limit is 4 GiB. ${remedy}`);
      }
      requireShares(readers, bytes, nameOf(member), remedy);
      return memoryBytes(await keep(runs, true).catch(damaged));
    },
  };
}

/**
 * The members of the archive at `path`, whose bytes are `file`. Checking an uncompressed one means reading all of it,
 * so of several processes only the first does.
 */
export async function openNpz(
  file: ByteSource,
  path: string,
  readers: Readers,
): Promise<Map<string, () => Promise<StoredArray>>> {
  const members = new Map<string, () => Promise<StoredArray>>();
  const archive = await openPromise(path, { autoClose: false }).catch((error: unknown) => refuse(path, error));
  try {
    if (archive.entryCount > MAX_MEMBERS) {
      throw new UserError(`${path} has ${archive.entryCount} members, and the limit is ${MAX_MEMBERS}.`);
    }
    for await (const entry of archive.eachEntry()) {
      const { fileDataStart } = await archive.readLocalFileHeaderPromise(entry, { minimal: true });
      const key = entry.fileName.replace(/\.npy$/, '');
      const member = { path, key, entry, bytes: partOf(file, fileDataStart, entry.compressedSize) };
      members.set(key, async () =>
        openNpy(
          entry.compressionMethod === 0 ? uncompressed(member, readers.rank === 0) : compressed(member, readers),
          nameOf(member),
          readers,
        ),
      );
    }
  } catch (error) {
    refuse(path, error);
  } finally {
    archive.close();
  }
  return members;
}

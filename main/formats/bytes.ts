import { readSync } from 'node:fs';
import { UserError } from '../support/errors';

/** Bytes that are read as they are needed. */
export interface ByteSource {
  length: number;
  /** The result may lie in `scratch`. */
  read(start: number, count: number, scratch?: Buffer): Buffer;
}

/** `count` runs of `length` bytes, `stride` apart. */
export interface Runs {
  start: number;
  length: number;
  stride: number;
  count: number;
}

/** The bytes of a file or of an archive's member, of which a reader may want only some. */
export interface StoredBytes {
  length: number;
  /** The first `count` bytes, or all if there are fewer. */
  head(count: number): Promise<Buffer>;
  /** The runs, laid end to end. */
  select(runs: Runs): Promise<ByteSource>;
}

const room = (count: number, scratch?: Buffer): Buffer =>
  scratch && count <= scratch.length ? scratch.subarray(0, count) : Buffer.allocUnsafeSlow(count);

/** Fills `bytes` from `position` on, and gives the part that the file reached. */
export function readAt(descriptor: number, position: number, bytes: Buffer): Buffer {
  let done = 0;
  for (let got = 1; got > 0 && done < bytes.length; done += got) {
    got = readSync(descriptor, bytes, done, Math.min(bytes.length - done, 2 ** 30), position + done);
  }
  return bytes.subarray(0, done);
}

export function fileBytes(descriptor: number, length: number, path: string): ByteSource {
  return {
    length,
    read(start, count, scratch) {
      const bytes = readAt(descriptor, start, room(count, scratch));
      if (bytes.length === count) return bytes;
      throw new UserError(`${path} was cut off while it was being read. Run again once it is whole.`);
    },
  };
}

export const memoryBytes = (bytes: Buffer): ByteSource => ({
  length: bytes.length,
  read: (start, count) => bytes.subarray(start, start + count),
});

export const partOf = (source: ByteSource, offset: number, length: number): ByteSource => ({
  length,
  read: (start, count, scratch) => source.read(offset + start, count, scratch),
});

/** Runs that lie closer than this are read together with what is between them, which spares a system call for each. */
const [CLOSE_STRIDE, SPAN_BYTES] = [4096, 256 * 1024];

function runsOf(source: ByteSource, { start: first, length, stride, count: runs }: Runs): ByteSource {
  if (runs === 1 || length === stride) return partOf(source, first, runs * length);
  const span = Buffer.allocUnsafeSlow(stride < CLOSE_STRIDE ? SPAN_BYTES : 0);
  const placeOf = (at: number): number => first + Math.floor(at / length) * stride + (at % length);
  return {
    length: runs * length,
    read(start, count, scratch) {
      const bytes = room(count, scratch);
      for (let done = 0; done < count;) {
        const [from, within] = [placeOf(start + done), (start + done) % length];
        const wanted = Math.min(count - done, Math.max(1, Math.floor(span.length / stride)) * length - within);
        const rest = bytes.subarray(done, (done += wanted));
        const chunk = source.read(from, placeOf(start + done - 1) + 1 - from, span.length > 0 ? span : rest);
        let kept = chunk.copy(rest, 0, 0, length - within);
        for (let at = stride - within; kept < wanted; at += stride) kept += chunk.copy(rest, kept, at, at + length);
      }
      return bytes;
    },
  };
}

/** Bytes that can be read at any place stay where they are. */
export const inPlace = (source: ByteSource): StoredBytes => ({
  length: source.length,
  head: async (count) => source.read(0, Math.min(count, source.length)),
  select: async (runs) => runsOf(source, runs),
});

/** Copies to `kept`, where the runs lie end to end, what `chunk` has of them. The chunk starts at `position`. */
export function keepRuns(chunk: Buffer, position: number, runs: Runs, kept: Buffer): void {
  const { start, length, stride, count } = runs;
  if (length === 0) return;
  for (let run = Math.max(0, Math.floor((position - start) / stride)); run < count; run++) {
    const from = start + run * stride - position;
    if (from >= chunk.length) return;
    if (from + length > 0) chunk.copy(kept, run * length + Math.max(0, -from), Math.max(0, from), from + length);
  }
}

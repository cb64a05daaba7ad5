import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { UserError, hasCode } from '../../support/errors';
import { readAt } from '../bytes';

export const MAX_LINE_BYTES = 1024 ** 2;
const [CHUNK_BYTES, USUAL_LINE_BYTES] = [1024 ** 2, 4096];
const [LINE_FEED, RETURN] = Buffer.from('\n\r');

export interface Text {
  /** Fewer than `count` bytes only where the text ends. They are good until the next call. */
  read(start: number, count: number): Buffer | Promise<Buffer>;
  close?(): void;
}

export function plainText(descriptor: number): Text {
  let scratch = Buffer.alloc(0);
  return {
    read(start, count) {
      if (scratch.length < count) scratch = Buffer.allocUnsafeSlow(count);
      return readAt(descriptor, start, scratch.subarray(0, count));
    },
  };
}

/** Going back starts afresh, so it should be read forward. */
export function gzippedText(path: string): Text {
  let chunks: AsyncIterator<Buffer> | undefined;
  let [held, heldFrom] = [Buffer.alloc(0), Infinity];
  const close = (): void => void chunks?.return?.();
  const next = async (): Promise<Buffer | undefined> => {
    try {
      return (await chunks?.next())?.value as Buffer | undefined;
    } catch (error) {
      if (!hasCode(error, 'Z_BUF_ERROR', 'Z_DATA_ERROR')) throw error;
      throw new UserError(`${path} is cut off or damaged: ${error.message}. Write or copy it again.`);
    }
  };
  return {
    close,
    async read(start, count) {
      if (start < heldFrom) {
        close();
        const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
        // An error of either stream reaches us through the last one. It unpacks ahead while we parse.
        const options = { chunkSize: CHUNK_BYTES, readableHighWaterMark: 4 * CHUNK_BYTES };
        chunks = pipeline(file, createGunzip(options), () => undefined)[Symbol.asyncIterator]();
        [held, heldFrom] = [Buffer.alloc(0), 0];
      }
      for (let chunk; heldFrom + held.length < start + count && (chunk = await next());) {
        const passed = Math.min(start - heldFrom, held.length);
        [held, heldFrom] = [Buffer.concat([held.subarray(passed), chunk]), heldFrom + passed];
      }
      return held.subarray(start - heldFrom, start - heldFrom + count);
    },
  };
}

/** Where the line after the first line end from `from` on starts, unless the bytes end too soon to tell. */
function nextLine(bytes: Buffer, from: number): number | undefined {
  for (let at = from; at + 1 < bytes.length; at++) {
    if (bytes[at] === LINE_FEED) return at + 1;
    if (bytes[at] === RETURN) return at + (bytes[at + 1] === LINE_FEED ? 2 : 1);
  }
  return undefined;
}

/** Whole lines. With `overlong`, the one after them is past the limit. */
export interface Lines {
  bytes: Buffer;
  start: number;
  overlong: boolean;
}

/** The text from `origin` on, in pieces of about `pieceBytes`. */
export interface Division {
  origin: number;
  pieceBytes: number;
}

/**
 * Piece `index`, if the text reaches it. Each boundary moves to the end of the line that it falls in, so a piece can be
 * found without reading any other.
 */
export async function linesOf(text: Text, { origin, pieceBytes }: Division, index: number): Promise<Lines | undefined> {
  const from = origin + index * pieceBytes;
  for (const margin of [USUAL_LINE_BYTES, MAX_LINE_BYTES + 2]) {
    let bytes = await text.read(from, pieceBytes + margin);
    if (bytes.length === 0) break;
    const last = bytes.length < pieceBytes + margin;
    if (last) bytes = Buffer.concat([bytes, Buffer.of(LINE_FEED)]);
    const end = nextLine(bytes, pieceBytes) ?? (last ? bytes.length : undefined);
    if (end === undefined && margin === USUAL_LINE_BYTES) continue;
    const whole = end ?? Math.max(bytes.lastIndexOf(LINE_FEED, pieceBytes), bytes.lastIndexOf(RETURN, pieceBytes)) + 1;
    const start = index === 0 ? 0 : (nextLine(bytes, 0) ?? whole);
    return { bytes: bytes.subarray(start, whole), start: from + start, overlong: end === undefined };
  }
  return undefined;
}

import { NEWLINE, readSlice } from './reading';

const SEARCH_BLOCK_BYTES = 4 * 1024 ** 2;

export interface LogPage {
  /** Each line with the byte at which it begins. */
  lines: { offset: number; text: string }[];
  start: number;
  end: number;
  size: number;
}

/** The whole lines within a range of bytes. A line longer than the range comes in pieces. */
export async function readLogPage(path: string, from: number, length: number): Promise<LogPage> {
  // One byte more tells whether the range begins with a whole line.
  const { bytes, offset, size } = await readSlice(path, from === 0 ? 0 : from - 1, length + 1);
  const first = offset === 0 ? 0 : bytes.subarray(0, length / 2).indexOf(NEWLINE) + 1;
  const lastBreak = bytes.lastIndexOf(NEWLINE) + 1;
  const last = offset + bytes.length === size || lastBreak < length / 2 ? bytes.length : lastBreak;
  const lines = [];
  for (let at = first; at < last;) {
    const end = bytes.indexOf(NEWLINE, at) + 1 || last;
    lines.push({ offset: offset + at, text: bytes.toString('utf8', at, end).replace(/\r?\n$/, '') });
    at = end;
  }
  return { lines, start: offset + first, end: offset + last, size };
}

/** The byte offset of the first match at or after `from`, or of the last before it. ASCII letters match in any case. */
export async function searchLog(
  path: string,
  { text, from, backward }: { text: string; from: number; backward: boolean },
  signal: AbortSignal,
): Promise<number | undefined> {
  const needle = Buffer.from(text);
  const escaped = [...needle].map((byte) => `\\x${byte.toString(16).padStart(2, '0')}`).join('');
  const pattern = new RegExp(backward ? `(?=${escaped})` : escaped, 'gi');
  for (let edge = from; !backward || edge > 0; edge += backward ? -SEARCH_BLOCK_BYTES : SEARCH_BLOCK_BYTES) {
    signal.throwIfAborted();
    const start = backward ? Math.max(0, edge - SEARCH_BLOCK_BYTES) : edge;
    const span = backward ? edge - start : SEARCH_BLOCK_BYTES;
    const { bytes } = await readSlice(path, start, span + needle.length - 1);
    if (bytes.length === 0 && !backward) break;
    let found: number | undefined;
    for (const { index } of bytes.toString('latin1').matchAll(pattern)) {
      found = start + index;
      if (!backward) break;
    }
    if (found !== undefined) return found;
  }
  return undefined;
}

import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode } from '../support/errors';
import { type RunEvent, parseEvents } from './events';
import { EVENTS_FILE } from './folder';

export const NEWLINE = 10;
const EVENT_BATCH_BYTES = 4 * 1024 ** 2;
const TAIL_BYTES = 64 * 1024;

export interface Slice {
  bytes: Buffer;
  offset: number;
  /** Of the whole file. */
  size: number;
}

/** Up to `length` bytes from `offset`, which counts from the end when negative. An absent file is empty. */
export async function readSlice(path: string, offset: number, length: number): Promise<Slice> {
  const file = await open(path).catch((error: unknown) => {
    if (!hasCode(error, 'ENOENT')) throw error;
  });
  if (!file) return { bytes: Buffer.alloc(0), offset: 0, size: 0 };
  try {
    const { size } = await file.stat();
    const start = offset < 0 ? Math.max(0, size + offset) : Math.min(offset, size);
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafeSlow(Math.min(length, size - start)), {
      position: start,
    });
    return { bytes: buffer.subarray(0, bytesRead), offset: start, size };
  } finally {
    await file.close();
  }
}

/** The end of a text file, not reaching back before `from`. */
export async function readTail(path: string, from = 0): Promise<string> {
  const { bytes, offset } = await readSlice(path, -TAIL_BYTES, TAIL_BYTES);
  return bytes.toString('utf8', Math.max(0, from - offset));
}

/** The last event that says how far the workload has come. */
export async function readLatestNews(dir: string): Promise<RunEvent | undefined> {
  const events = parseEvents(await readTail(join(dir, EVENTS_FILE)));
  return events.findLast(({ type }) => type === 'progress' || type === 'started' || type === 'failed') ?? events.at(-1);
}

/** The next batch of whole lines. A last line without its newline is left for later. */
export async function readEvents(dir: string, offset: number): Promise<{ events: RunEvent[]; next: number }> {
  const { bytes } = await readSlice(join(dir, EVENTS_FILE), offset, EVENT_BATCH_BYTES);
  const whole = bytes.lastIndexOf(NEWLINE) + 1;
  // A line longer than a batch is passed over like a torn one.
  const taken = whole === 0 && bytes.length === EVENT_BATCH_BYTES ? bytes.length : whole;
  return { events: parseEvents(bytes.toString('utf8', 0, whole)), next: offset + taken };
}

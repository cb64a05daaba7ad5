import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';
import { UserError, hasCode } from './errors';
import { formatBytes } from './units';

export const MAX_TEXT_BYTES = 64 * 1024 ** 2;
const RELEASE_PATIENCE_MS = 10_000;

/** A whole file, refused before it is read when it is over `maxBytes`. */
export async function readBytes(path: string, maxBytes = MAX_TEXT_BYTES): Promise<Buffer> {
  const info = await stat(path);
  if (!info.isFile()) throw new UserError(`${path} is not a file. Give the path of a file.`);
  if (info.size > maxBytes) {
    throw new UserError(`${path} holds ${formatBytes(info.size)}; the limit is ${formatBytes(maxBytes)}.`);
  }
  return readFile(path);
}

/** UTF-8 text without its byte-order mark. */
export async function readText(path: string, maxBytes = MAX_TEXT_BYTES): Promise<string> {
  return new TextDecoder().decode(await readBytes(path, maxBytes));
}

/** Zero for an absent file. */
export async function sizeOf(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.size ?? 0;
}

export async function sha256(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path, { highWaterMark: 1024 ** 2 }), hash);
  return hash.digest('hex');
}

/** Windows refuses to replace a file while a reader or a virus scanner has it open, so `replace` is tried again. */
export async function whenReleased(replace: () => Promise<void>): Promise<void> {
  for (const deadline = Date.now() + RELEASE_PATIENCE_MS; ; await sleep(50 * Math.random())) {
    try {
      return await replace();
    } catch (error) {
      const isHeld = process.platform === 'win32' && hasCode(error, 'EPERM', 'EACCES', 'EBUSY');
      if (!isHeld || Date.now() > deadline) throw error;
    }
  }
}

/** Has `write` make the file under another name, which then replaces `path`. Missing folders are created. */
export async function replaceFile(path: string, write: (partial: string) => Promise<void>): Promise<void> {
  const partial = `${path}.${process.pid}.part`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await write(partial);
    await whenReleased(() => rename(partial, path));
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    throw error;
  }
}

/** A file's text or bytes, whole or as they are made. */
export type Content = string | Uint8Array | Iterable<Uint8Array> | AsyncIterable<Uint8Array>;

/** Readers see the old content or the new, never a part. Missing folders are created. */
export async function writeAtomic(path: string, content: Content, mode?: number): Promise<void> {
  if (typeof content !== 'string' && !(content instanceof Uint8Array)) {
    return replaceFile(path, (partial) => writeFile(partial, content, { mode, flush: true }));
  }
  await mkdir(dirname(path), { recursive: true });
  const data =
    typeof content === 'string' ? content : Buffer.from(content.buffer, content.byteOffset, content.byteLength);
  await whenReleased(() => writeFileAtomic(path, data, { mode }));
}

/** Names one content of a file, so that a later save can tell whether the file changed meanwhile. */
export function revisionOf(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

export async function readRevision(path: string): Promise<{ text: string; revision: string }> {
  const bytes = await readBytes(path);
  return { text: new TextDecoder().decode(bytes), revision: revisionOf(bytes) };
}

export class ChangedOnDiskError extends UserError {
  override name = 'ChangedOnDiskError';
}

/** Saves unless the file on disk differs from `revision` (undefined: a new file). Returns the new revision. */
export async function writeRevision(path: string, content: string | Uint8Array, revision?: string): Promise<string> {
  const current = await readBytes(path).then(revisionOf, (error: unknown) => {
    if (hasCode(error, 'ENOENT')) return revision;
    throw error;
  });
  if (current !== revision) {
    const cause = revision === undefined ? 'already exists' : 'changed on disk after it was opened';
    throw new ChangedOnDiskError(`${path} ${cause}, so it was not overwritten.`);
  }
  await writeAtomic(path, content);
  return revisionOf(content);
}

import { createHash } from 'node:crypto';
import { mkdir, readFile, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { UserError, hasCode } from './errors';
import { formatBytes } from './units';

export const MAX_TEXT_BYTES = 64 * 1024 ** 2;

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

/** Readers see the old content or the new, never a part. Missing folders are created. */
export async function writeAtomic(path: string, content: string | Uint8Array, mode?: number): Promise<void> {
  await mkdir(dirname(path), { recursive: true });
  const data =
    typeof content === 'string' ? content : Buffer.from(content.buffer, content.byteOffset, content.byteLength);
  await writeFileAtomic(path, data, { mode });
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

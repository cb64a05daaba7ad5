import { constants } from 'node:fs';
import { mkdir, open, rename, rm, stat, utimes } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { quote } from 'shlex';
import { hasCode } from '../support/errors';
import { revisionOf, sha256, sizeOf, whenReleased, writeAtomic } from '../support/files';
import type { Host } from './host';
import { SMALL_FILE_BYTES, partialName } from './transfer';

/** Brings `to` up to `size` bytes of a remote file that only grows. Safe beside another process doing the same. */
export async function extend(
  host: Host,
  from: string,
  to: string,
  size: number,
  onHeld?: (bytes: number) => void,
): Promise<void> {
  let position = await sizeOf(to);
  await mkdir(dirname(to), { recursive: true });
  const file = await open(to, constants.O_WRONLY | constants.O_CREAT | constants.O_NOFOLLOW);
  const onOutput = async (chunk: Buffer): Promise<void> => {
    for (let rest = chunk.subarray(0, size - position); rest.length > 0;) {
      const { bytesWritten } = await file.write(rest, 0, rest.length, position);
      position += bytesWritten;
      rest = rest.subarray(bytesWritten);
    }
    onHeld?.(position);
  };
  try {
    if (position >= size) return;
    const range = `skip=${position} count=${size - position} iflag=skip_bytes,count_bytes`;
    host.expect(await host.attempt(`dd if=${quote(from)} bs=1M ${range} status=none`, { onOutput }), `read ${from}`);
  } finally {
    await file.close();
  }
}

export interface RemoteFile {
  size: number;
  /** In seconds since 1970. */
  modified: number;
}

export async function isCurrent(path: string, { size, modified }: RemoteFile): Promise<boolean> {
  const info = await stat(path).catch(() => undefined);
  return info?.size === size && Math.abs(info.mtimeMs - modified * 1000) < 2;
}

/** Fetches a whole file, continuing an earlier try. False when it changed on the host meanwhile. */
export async function download(
  host: Host,
  from: string,
  to: string,
  file: RemoteFile,
  onHeld?: (bytes: number) => void,
): Promise<boolean> {
  const part = join(dirname(to), partialName(`${basename(to)} ${file.size}`));
  await extend(host, from, part, file.size, onHeld);
  try {
    const [here, there] = await Promise.all([sha256(part), host.attempt(`sha256sum <${quote(from)}`)]);
    if (!there.stdout.startsWith(here)) {
      await rm(part, { force: true });
      return false;
    }
    await utimes(part, file.modified, file.modified);
    await whenReleased(() => rename(part, to));
    return true;
  } catch (error) {
    // Another process that follows the same run was quicker.
    if (hasCode(error, 'ENOENT')) return isCurrent(to, file);
    throw error;
  }
}

/** Fetches small files with one command. False when any changed on the host meanwhile. */
export async function downloadTogether(
  host: Host,
  files: (RemoteFile & { from: string; to: string })[],
): Promise<boolean> {
  const send = `send() { echo "$(sha256sum <"$1" | head -c 64) $(head -c ${SMALL_FILE_BYTES} "$1" | base64 -w0)"; }`;
  const script = [send, ...files.map(({ from }) => `send ${quote(from)}`)].join('\n');
  const lines = host.expect(await host.attempt(script), 'read the results').split('\n');
  let complete = true;
  for (const [index, { to, modified }] of files.entries()) {
    const [sum, encoded = ''] = lines[index]?.split(' ') ?? [];
    const bytes = Buffer.from(encoded, 'base64');
    if (revisionOf(bytes) === sum) await writeAtomic(to, bytes).then(() => utimes(to, modified, modified));
    else complete = false;
  }
  return complete;
}

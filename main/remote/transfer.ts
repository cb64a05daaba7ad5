import { createHash } from 'node:crypto';
import { constants, createReadStream } from 'node:fs';
import { mkdir, open, rename, rm, stat, utimes } from 'node:fs/promises';
import { basename, dirname, join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { quote } from 'shlex';
import { UserError, hasCode } from '../support/errors';
import { revisionOf, writeAtomic } from '../support/files';
import type { Host } from './host';

export const PARTIAL_SUFFIX = '.slipway-part';
const CORRUPT = 65;

/** A command costs a round trip and a shell, so files below this size travel together. */
export const SMALL_FILE_BYTES = 256 * 1024;

function partialName(version: string): string {
  return `.${revisionOf(version).slice(0, 16)}${PARTIAL_SUFFIX}`;
}

export async function sha256(path: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(path, { highWaterMark: 1024 ** 2 }), hash);
  return hash.digest('hex');
}

/** Adds up transfers that run side by side. Each call of the result gives one transfer's own counter. */
export function tally(
  files: { size: number }[],
  report: (done: number, total: number) => void,
): () => (bytes: number) => void {
  const total = files.reduce((sum, { size }) => sum + size, 0);
  let done = 0;
  return () => {
    let counted = 0;
    return (bytes) => {
      [done, counted] = [done + bytes - counted, bytes];
      report(done, total);
    };
  };
}

export async function sizeOf(path: string): Promise<number> {
  return (await stat(path).catch(() => undefined))?.size ?? 0;
}

/**
 * Sends a file, continuing an earlier try. It appears under its name only once its checksum is right. Every byte is
 * written at its own offset, so a sender that is presumed dead, or a second one, does no harm. A sender takes the
 * finished part for itself before it checks it, or another could put a new part in its place meanwhile.
 */
export async function upload(host: Host, from: string, to: string, onSent?: (bytes: number) => void): Promise<void> {
  const [sum, { mode }] = await Promise.all([sha256(from), stat(from)]);
  const names = `file=${quote(to)} part=${quote(posix.join(posix.dirname(to), partialName(`${to} ${sum}`)))}
    right() { [ "$(sha256sum 2>/dev/null <"$1")" = "${sum}  -" ]; } 2>/dev/null`;
  const doing = `store ${basename(from)}`;
  const inspect = `${names}
    (umask 077; mkdir -p "\${file%/*}") || exit
    if right "$file"; then echo done; else stat -c %s "$part" 2>/dev/null || echo 0; fi`;
  const send = async (): Promise<boolean> => {
    const answer = host.expect(await host.attempt(inspect), doing).trim();
    if (answer === 'done') return true;
    const offset = Number(answer);
    const input = createReadStream(from, { start: offset, highWaterMark: 256 * 1024 }).pause();
    if (onSent) input.on('data', () => onSent(offset + input.bytesRead));
    const receive = `${names}
      dd of="$part" bs=1M seek=${offset} oflag=seek_bytes conv=notrunc status=none || exit
      mine="\${part%${PARTIAL_SUFFIX}}.$$${PARTIAL_SUFFIX}"
      if [ "$(stat -c %s "$part" 2>/dev/null || echo -1)" -ge ${await sizeOf(from)} ] && mv "$part" "$mine" 2>/dev/null; then
        right "$mine" && chmod ${mode & 0o111 ? 'u+x' : 'u-x'} "$mine" && mv -f "$mine" "$file" && exit
        rm -f "$mine"
      fi
      right "$file" && exit
      exit ${CORRUPT}`;
    const outcome = await host.attempt(receive, { input });
    if (outcome.status === CORRUPT) return false;
    host.expect(outcome, doing);
    return true;
  };
  if ((await host.persist(send)) || (await host.persist(send))) return;
  throw new UserError(`${from} arrived on ${host.name} with a wrong checksum twice. Is it still being written?`);
}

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
    await rename(part, to);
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

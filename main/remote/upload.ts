import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, posix } from 'node:path';
import { text } from 'node:stream/consumers';
import { quote } from 'shlex';
import { UserError } from '../support/errors';
import { sha256, sizeOf } from '../support/files';
import type { Host } from './host';
import { PARTIAL_SUFFIX, partialName } from './transfer';

const CORRUPT = 65;

/** A file on Windows, or out of a zip archive, has no execute bit, so its first bytes count too. */
export async function isProgram(path: string): Promise<boolean> {
  if ((await stat(path)).mode & 0o111) return true;
  const start = await text(createReadStream(path, { end: 3 }));
  return start.startsWith('#!') || start === '\x7fELF';
}

/**
 * Sends a file, continuing an earlier try. It appears under its name only once its checksum is right. Every byte is
 * written at its own offset, so a sender that is presumed dead, or a second one, does no harm. A sender takes the
 * finished part for itself before it checks it, or another could put a new part in its place meanwhile.
 */
export async function upload(host: Host, from: string, to: string, onSent?: (bytes: number) => void): Promise<void> {
  const [sum, executable] = await Promise.all([sha256(from), isProgram(from)]);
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
      size=$(stat -c %s "$part" 2>/dev/null || echo -1)
      if [ "$size" -ge ${await sizeOf(from)} ] && mv "$part" "$mine" 2>/dev/null; then
        right "$mine" && chmod ${executable ? 'u+x' : 'u-x'} "$mine" && mv -f "$mine" "$file" && exit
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

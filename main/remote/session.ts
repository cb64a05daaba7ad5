import type { Readable } from 'node:stream';
import { quote } from 'shlex';
import { type Channel, DroppedError } from './transport';

/** The user's shell may be any shell, so all it is asked to do is start bash, which reads the script from its input. */
export const SHELL_COMMAND = 'exec bash --noprofile --norc -s';

const MARKER = '\n@@slipway-7f3a@@\n';
const MAX_NOISE_BYTES = 1024 ** 2;

/** What lies after the marker: banners and start-up files print before it. */
async function* afterMarker(stream: Readable): AsyncGenerator<Buffer> {
  let noise: Buffer | undefined = Buffer.alloc(0);
  for await (const chunk of stream.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    if (noise === undefined) {
      yield chunk;
      continue;
    }
    noise = Buffer.concat([noise.subarray(-MAX_NOISE_BYTES), chunk]);
    const at = noise.indexOf(MARKER);
    if (at < 0) continue;
    yield noise.subarray(at + MARKER.length);
    noise = undefined;
  }
}

export interface Streams {
  /** The script's standard input. */
  input?: Readable;
  /** Takes the standard output piece by piece, in place of `stdout`. */
  onOutput?: (chunk: Buffer) => Promise<void>;
  signal?: AbortSignal;
}

export interface Outcome {
  status: number;
  stdout: string;
  stderr: string;
}

async function collect(stream: Readable, onOutput?: Streams['onOutput']): Promise<string> {
  const chunks = [];
  for await (const chunk of afterMarker(stream)) {
    if (onOutput) await onOutput(chunk);
    else chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString().split(MARKER)[0];
}

/** Runs a bash script on a channel that was opened with `SHELL_COMMAND`. */
export async function converse(channel: Channel, script: string, streams: Streams): Promise<Outcome> {
  const { input, onOutput, signal } = streams;
  const mark = `printf '%s' '${MARKER}'`;
  const close = (): void => channel.close();
  signal?.addEventListener('abort', close);
  // A script may end without reading all of its input; its status tells whether that was a fault.
  channel.stdin.on('error', () => {});
  // bash reads one whole command and no further, which leaves the rest of the input to the script.
  const markBoth = `${mark}; ${mark} >&2`;
  channel.stdin.write(`{ ${markBoth}; (\n${script}\n); s=$?; ${onOutput ? ':' : markBoth}; exit $s; }\n`);
  const inputFailed = new Promise<never>((_, reject) => input?.on('error', reject));
  if (input) input.pipe(channel.stdin);
  else channel.stdin.end();
  try {
    const ended = Promise.all([channel.status, collect(channel.stdout, onOutput), collect(channel.stderr)]);
    const [status, stdout, stderr] = await Promise.race([ended, inputFailed]);
    return { status, stdout, stderr };
  } catch (error) {
    signal?.throwIfAborted();
    const cut = (error as NodeJS.ErrnoException).code === 'ERR_STREAM_PREMATURE_CLOSE';
    throw cut ? new DroppedError('The connection dropped.') : error;
  } finally {
    signal?.removeEventListener('abort', close);
    input?.destroy();
    close();
    channel.stdout.resume();
  }
}

/** Runs `script` with the environment of a login, which has the site's PATH and `module`, after `setup`. */
export function inLoginShell(script: string, setup: string[] = []): string {
  const quotedScript = quote(`{ :\n${setup.join('\n')}\n} >&2\n${script}`);
  // What the profile prints is dropped. Some profiles reset PATH, so the folders that they took out are put back.
  return `bash -lc 'exec >&3 2>&4 3>&- 4>&-
    IFS=:; for dir in $1; do case :$PATH: in *:"$dir":*) ;; *) own=$own$dir: ;; esac; done; unset IFS
    PATH=$own$PATH; eval "$2"' slipway "$PATH" ${quotedScript} </dev/null 3>&1 4>&2 >/dev/null 2>&1`;
}

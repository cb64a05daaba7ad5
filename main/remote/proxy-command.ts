import { spawn } from 'node:child_process';
import { Duplex, PassThrough } from 'node:stream';
import { TOOL_OPTIONS } from '../support/tools';

export const PROXY_ENDED = 'PROXY_ENDED';

/** A ProxyCommand's input and output as a connection, which fails with the command's last words. */
export function openProxy(command: string): Duplex {
  const child = spawn(command, { ...TOOL_OPTIONS, shell: true });
  let complaint = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => (complaint = (complaint + text).slice(-1000)));
  // The command's own streams end before its status is known, so they must not end the connection.
  const [readable, writable] = [new PassThrough(), new PassThrough()];
  child.stdout.pipe(readable, { end: false });
  writable.pipe(child.stdin).on('error', () => {});
  const connection = Duplex.from({ readable, writable });
  child.on('error', (error) => connection.destroy(error));
  child.on('close', (status) => {
    const cause = complaint.trim().split(/\r?\n/).at(-1) || `exit status ${status}`;
    connection.destroy(Object.assign(new Error(`its ProxyCommand ended (${cause})`), { code: PROXY_ENDED }));
  });
  // On Windows the signal ends only the shell, and the command ends with its input.
  return connection.on('close', () => (child.stdin.end(), child.kill()));
}

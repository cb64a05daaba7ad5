import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { promisify } from 'node:util';
import { readKnownKeys } from './host-key';
import { type SshSettings, resolveRoute } from './ssh-settings';
import type { Ask, Transport } from './transport';

const SYSTEM_KEYWORDS = ['certificatefile', 'proxycommand', 'controlpath', 'pkcs11provider', 'revokedhostkeys'];
const SYSTEM_KEYS = /^(sk-|\S+-cert-v01@)|BEGIN (ENCRYPTED )?PRIVATE KEY/m;

function outputOf(command: string, option: string, env = process.env): Promise<string | undefined> {
  return promisify(execFile)(command, [option], { env, timeout: 5000 }).then(
    ({ stdout }) => stdout,
    () => undefined,
  );
}

/** Whether logging in takes something that ssh2 lacks. */
async function needsSystemSsh(hop: SshSettings): Promise<boolean> {
  if (SYSTEM_KEYWORDS.some((keyword) => hop.raw.has(keyword))) return true;
  if (hop.identityFiles.some((file) => existsSync(`${file}-cert.pub`))) return true;
  if ((await readKnownKeys(hop)).some(({ marker }) => marker === '@cert-authority')) return true;
  const keys = await Promise.all([
    ...hop.identityFiles.flatMap((file) => [file, `${file}.pub`]).map((file) => readFile(file, 'utf8').catch(() => '')),
    hop.agent && outputOf('ssh-add', '-L', { ...process.env, SSH_AUTH_SOCK: hop.agent }),
  ]);
  if (keys.some((text) => SYSTEM_KEYS.test(text ?? ''))) return true;
  // Some distributions turn GSSAPI on for every host, so it counts only with a ticket in hand.
  return hop.raw.get('gssapiauthentication') === 'yes' && (await outputOf('klist', '-s')) !== undefined;
}

/** Logs in through ssh2 or, where that cannot work, through the system's ssh. `SLIPWAY_SSH` forces either. */
export async function connect(alias: string, ask: Ask, sshConfig?: string): Promise<Transport> {
  const route = await resolveRoute(alias, sshConfig);
  // Windows' OpenSSH cannot share a connection.
  const forced = process.platform === 'win32' ? 'ssh2' : process.env.SLIPWAY_SSH;
  if (forced ? forced === 'system' : (await Promise.all(route.map(needsSystemSsh))).includes(true)) {
    return (await import('./system-transport')).connectSystem(route[route.length - 1], ask, sshConfig);
  }
  return (await import('./ssh2-transport')).connectSsh2(route, ask);
}

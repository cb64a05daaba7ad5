import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { askTool } from '../support/tools';
import { readKnownKeys } from './host-key';
import { type SshSettings, resolveRoute } from './ssh-settings';
import { type Ask, LoginError, type Transport } from './transport';

const SYSTEM_KEYWORDS = ['certificatefile', 'proxycommand', 'controlpath', 'pkcs11provider', 'revokedhostkeys'];
const SYSTEM_KEYS = /^(sk-|\S+-cert-v01@)|BEGIN (ENCRYPTED )?PRIVATE KEY/m;

/** Whether logging in takes something that ssh2 lacks. */
async function needsSystemSsh(hop: SshSettings): Promise<boolean> {
  if (SYSTEM_KEYWORDS.some((keyword) => hop.raw.has(keyword))) return true;
  if (hop.identityFiles.some((file) => existsSync(`${file}-cert.pub`))) return true;
  if ((await readKnownKeys(hop)).some(({ marker }) => marker === '@cert-authority')) return true;
  const keys = await Promise.all([
    ...hop.identityFiles.flatMap((file) => [file, `${file}.pub`]).map((file) => readFile(file, 'utf8').catch(() => '')),
    hop.agent && askTool('ssh-add', ['-L'], { env: { ...process.env, SSH_AUTH_SOCK: hop.agent } }),
  ]);
  if (keys.some((text) => SYSTEM_KEYS.test(text ?? ''))) return true;
  // Some distributions turn GSSAPI on for every host, so it counts only with a ticket in hand.
  return hop.raw.get('gssapiauthentication') === 'yes' && (await askTool('klist', ['-s'])) !== undefined;
}

/** Logs in through ssh2 or, where that cannot work, through the system's ssh. `SLIPWAY_SSH` forces either. */
export async function connect(alias: string, ask: Ask, sshConfig?: string): Promise<Transport> {
  const route = await resolveRoute(alias, sshConfig);
  // Windows' OpenSSH cannot share a connection.
  const forced = process.platform === 'win32' ? 'ssh2' : process.env.SLIPWAY_SSH;
  if (forced ? forced === 'system' : (await Promise.all(route.map(needsSystemSsh))).includes(true)) {
    return (await import('./system-transport')).connectSystem(route[route.length - 1], ask, sshConfig);
  }
  const revoking = route.find(({ raw }) => raw.has('revokedhostkeys'));
  if (revoking) {
    throw new LoginError(
      `RevokedHostKeys of ${revoking.alias} needs the system's ssh, which is not used here. ` +
        'Mark those keys @revoked in known_hosts instead.',
    );
  }
  return (await import('./ssh2-transport')).connectSsh2(route, ask);
}

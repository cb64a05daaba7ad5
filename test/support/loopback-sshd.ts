import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { Daemon, eventually, execute, freePorts, listens } from './loopback';

export interface LoopbackSshd {
  /** The alias that `sshConfig` defines. */
  host: string;
  port: number;
  sshConfig: string;
  /** `$HOME` of a login, inside the temporary folder. */
  home: string;
  userKey: string;
  /** The type and the key, as known_hosts has them. */
  hostKey: string;
  knownHosts: string;
  daemon: Daemon;
}

export interface SshdOptions {
  /** The environment of a login. */
  env?: Record<string, string>;
  /** More lines for sshd_config. */
  settings?: string[];
  /** The `auth` lines of PAM. They are mounted where only this server sees them, which needs `CAN_REPLACE_PAM`. */
  pam?: string[];
}

export const CAN_REPLACE_PAM = process.getuid?.() === 0 && spawnSync('unshare', ['--mount', 'true']).status === 0;

async function withOwnPam(dir: string, auth: string[]): Promise<string[]> {
  const rules = [...auth, 'account required pam_permit.so', 'session required pam_permit.so'];
  await mkdir(join(dir, 'pam.d'));
  await writeFile(join(dir, 'pam.d/sshd'), `${rules.join('\n')}\n`);
  return ['unshare', '--mount', 'sh', '-c', 'mount --bind "$0" /etc/pam.d && exec "$@"', join(dir, 'pam.d')];
}

/** A real OpenSSH server on 127.0.0.1 that lets the current user in with a fresh key. */
export async function startSshd(
  dir: string,
  { env = {}, settings = [], pam }: SshdOptions = {},
): Promise<LoopbackSshd> {
  if (!existsSync('/usr/sbin/sshd')) throw new Error('These tests need the package openssh-server.');
  const [port] = await freePorts(1);
  const [home, hostKeyFile, userKey, knownHosts, sshConfig, serverConfig] = [
    'home',
    'host_key',
    'user_key',
    'known_hosts',
    'ssh_config',
    'sshd_config',
  ].map((name) => join(dir, name));
  await mkdir(home, { recursive: true });
  if (process.getuid?.() === 0) await mkdir('/run/sshd', { recursive: true });
  for (const key of [hostKeyFile, userKey]) await execute('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key]);
  const hostKey = (await readFile(`${hostKeyFile}.pub`, 'utf8')).split(' ', 2).join(' ');
  const variables = Object.entries({ HOME: home, ...env }).map(([name, value]) => `"${name}=${value}"`);
  const server = [
    ...settings,
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${hostKeyFile}`,
    `AuthorizedKeysFile ${userKey}.pub`,
    'PidFile none',
    'PasswordAuthentication no',
    'KbdInteractiveAuthentication no',
    'StrictModes no',
    // With PAM, an account that has no password is not taken to be locked. Only root can use it.
    `UsePAM ${process.getuid?.() === 0 ? 'yes' : 'no'}`,
    'Subsystem sftp internal-sftp',
    `SetEnv ${variables.join(' ')}`,
  ];
  const client = [
    'Host loopback',
    '  HostName 127.0.0.1',
    `  Port ${port}`,
    `  User ${userInfo().username}`,
    `  IdentityFile ${userKey}`,
    '  IdentitiesOnly yes',
    '  IdentityAgent none',
    `  UserKnownHostsFile ${knownHosts}`,
  ];
  await writeFile(serverConfig, `${server.join('\n')}\n`);
  await writeFile(sshConfig, `${client.join('\n')}\n`);
  await writeFile(knownHosts, `[127.0.0.1]:${port} ${hostKey}\n`);
  const wrapper = pam ? await withOwnPam(dir, pam) : [];
  const daemon = new Daemon([
    ...wrapper,
    '/usr/sbin/sshd',
    '-D',
    '-f',
    serverConfig,
    '-E',
    join(dir, 'sshd.log'),
  ]).start();
  await eventually(`sshd (see ${dir}/sshd.log)`, () => listens(port), 30_000);
  return { host: 'loopback', port, sshConfig, home, userKey, hostKey, knownHosts, daemon };
}

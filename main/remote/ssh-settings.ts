import { homedir, userInfo } from 'node:os';
import { UsageError, UserError, hasCode } from '../support/errors';
import { runTool } from '../support/tools';

export interface SshSettings {
  alias: string;
  hostName: string;
  port: number;
  user: string;
  /** The name that known_hosts files the host under. */
  keyName: string;
  identityFiles: string[];
  identitiesOnly: boolean;
  agent?: string;
  /** New keys are added to the first. */
  knownHostsFiles: string[];
  hashKnownHosts: boolean;
  unknownKeys: 'ask' | 'refuse' | 'accept';
  jumps: string[];
  proxyCommand?: string;
  connectTimeoutMs: number;
  /** Every keyword in lower case, with its first value. */
  raw: Map<string, string>;
}

export const NO_SSH = 'Remote runs need the ssh command. Install the OpenSSH client.';
const DEFAULT_TIMEOUT_SECONDS = 20;
const UNKNOWN_KEYS: Record<string, SshSettings['unknownKeys']> = {
  true: 'refuse',
  false: 'accept',
  'accept-new': 'accept',
};

export function configOptions(sshConfig: string | undefined): string[] {
  return sshConfig === undefined ? [] : ['-F', sshConfig];
}

/** Microsoft's ssh has a name of its own for ProgramData, and that of Git for Windows writes C: as /c. */
function onWindows(path: string): string {
  return path
    .replace(/^__PROGRAMDATA__/i, () => process.env.ProgramData ?? 'C:\\ProgramData')
    .replace(/^\/([a-z])\//i, '$1:/');
}

/** Reads the output of `ssh -G`. */
export function parseSshSettings(alias: string, text: string, platform = process.platform): SshSettings {
  const pairs = [...text.matchAll(/^(\S+) (.*)$/gm)].map(([, key, value]) => [key, value] as const);
  const raw = new Map(pairs.toReversed());
  const [hostName, user, port] = [raw.get('hostname') ?? alias, raw.get('user') ?? '', Number(raw.get('port'))];
  const withTokens = (text: string): string => {
    const tokens = { d: homedir(), h: hostName, n: alias, p: `${port}`, r: user, u: userInfo().username, '%': '%' };
    return text.replaceAll(/%([dhnpru%])/g, (_, token: keyof typeof tokens) => tokens[token]);
  };
  const expand = (path: string): string =>
    withTokens(platform === 'win32' ? onWindows(path) : path)
      .replace(/^~(?=[/\\])/, homedir)
      .replaceAll(/\$\{?(\w+)\}?/g, (whole, name: string) => process.env[name] ?? whole);
  // The paths are joined by spaces and may hold spaces too, so only what looks like the start of a path splits them.
  const paths = (key: string): string[] => raw.get(key)?.split(/ (?=[/~%.]|\w:|__PROGRAMDATA__)/) ?? [];
  const agent = raw.get('identityagent') ?? 'SSH_AUTH_SOCK';
  const defaultAgent = platform === 'win32' ? '\\\\.\\pipe\\openssh-ssh-agent' : undefined;
  const agents = { none: undefined, SSH_AUTH_SOCK: process.env.SSH_AUTH_SOCK ?? defaultAgent };
  return {
    alias,
    hostName,
    port,
    user,
    keyName: (raw.get('hostkeyalias') ?? (port === 22 ? hostName : `[${hostName}]:${port}`)).toLowerCase(),
    identityFiles: pairs.filter(([key]) => key === 'identityfile').map(([, path]) => expand(path)),
    identitiesOnly: raw.get('identitiesonly') === 'yes',
    agent: agent === 'none' || agent === 'SSH_AUTH_SOCK' ? agents[agent] : expand(agent),
    knownHostsFiles: [...paths('userknownhostsfile'), ...paths('globalknownhostsfile')]
      .filter((path) => path !== 'none')
      .map(expand),
    hashKnownHosts: raw.get('hashknownhosts') === 'yes',
    unknownKeys: UNKNOWN_KEYS[raw.get('stricthostkeychecking') ?? ''] ?? 'ask',
    jumps: raw.get('proxyjump')?.split(',') ?? [],
    proxyCommand: raw.has('proxycommand') ? withTokens(raw.get('proxycommand')!) : undefined,
    connectTimeoutMs: (Number(raw.get('connecttimeout')) || DEFAULT_TIMEOUT_SECONDS) * 1000,
    raw,
  };
}

/** OpenSSH itself resolves the configuration, so Include, Match and defaults mean here what they mean to `ssh`. */
async function resolveSshSettings(alias: string, sshConfig?: string): Promise<SshSettings> {
  if (!/^[\w[][\w.@:/[\]%+-]*$/.test(alias)) {
    throw new UsageError(`"${alias}" is not a host name. Give a Host of your SSH configuration, or user@host.`);
  }
  try {
    const { stdout } = await runTool('ssh', [...configOptions(sshConfig), '-G', '--', alias]);
    return parseSshSettings(alias, stdout);
  } catch (error) {
    if (hasCode(error, 'ENOENT')) throw new UserError(NO_SSH);
    const complaint = (error as { stderr?: string }).stderr?.trim().split(/\r?\n/)[0];
    throw new UserError(`The SSH configuration for ${alias} cannot be read: ${complaint}`, { cause: error });
  }
}

const MAX_HOPS = 8;

/** The jump hosts in order, then the host itself. */
export async function resolveRoute(alias: string, sshConfig?: string, depth = 0): Promise<SshSettings[]> {
  if (depth > MAX_HOPS) throw new UserError(`ProxyJump goes round in a circle at ${alias}. Check its Host block.`);
  const target = await resolveSshSettings(alias, sshConfig);
  // As in OpenSSH, only the first jump host's own ProxyJump counts. A port can be given only in the form of a URL.
  const [first, ...rest] = target.jumps.map((jump) => (/:\d+$/.test(jump) ? `ssh://${jump}` : jump));
  return [
    ...(first === undefined ? [] : await resolveRoute(first, sshConfig, depth + 1)),
    ...(await Promise.all(rest.map((jump) => resolveSshSettings(jump, sshConfig)))),
    target,
  ];
}

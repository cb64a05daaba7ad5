import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { serveAskpass } from './askpass';
import { type SshSettings, configOptions } from './ssh-settings';
import {
  type Ask,
  type Channel,
  ConnectionError,
  DroppedError,
  LoginError,
  type Transport,
  unanswered,
} from './transport';

const SSH_FAILED = 255;
const READY = 'slipway-ready';

function asOptions(settings: Record<string, string>): string[] {
  return Object.entries(settings).flatMap(([key, value]) => ['-o', `${key}=${value}`]);
}

// What an interactive login is configured to do would corrupt, or needlessly expose, a command's connection.
const PLAIN_SESSION = asOptions({
  RequestTTY: 'no',
  RemoteCommand: 'none',
  ClearAllForwardings: 'yes',
  ForwardAgent: 'no',
  ForwardX11: 'no',
  PermitLocalCommand: 'no',
  ServerAliveInterval: '15',
});

function explain(alias: string, complaint: string): Error {
  if (/IDENTIFICATION HAS CHANGED/.test(complaint)) {
    return new LoginError(`The host key of ${alias} has changed. If the site confirms it, update known_hosts.`);
  }
  if (/REVOKED HOST KEY/.test(complaint)) return new LoginError(`The host key of ${alias} is revoked.`);
  const message = `ssh could not log in to ${alias}: ${complaint.trim().split(/\r?\n/).at(-1)}`;
  if (/denied|verification failed|authentication/i.test(complaint)) return new LoginError(message);
  return /reset by|closed by/.test(complaint) ? new DroppedError(message) : new ConnectionError(message);
}

function toChannel(child: ChildProcessWithoutNullStreams, alias: string): Channel {
  const status = once(child, 'exit').then(([code]) => {
    if (code === null || code === SSH_FAILED) throw new DroppedError(`The connection to ${alias} dropped.`);
    return code as number;
  });
  return { stdin: child.stdin, stdout: child.stdout, stderr: child.stderr, status, close: () => child.kill() };
}

/**
 * For certificates, security keys and Kerberos. One master connection logs in, and commands share it. A master that
 * the user already has open is used instead.
 */
export async function connectSystem(settings: SshSettings, ask: Ask, sshConfig?: string): Promise<Transport> {
  const { alias, unknownKeys, connectTimeoutMs } = settings;
  const common = [...configOptions(sshConfig), ...PLAIN_SESSION];
  const checkMaster = (): Promise<unknown[]> =>
    once(spawn('ssh', [...common, '-O', 'check', '--', alias], { stdio: 'ignore' }), 'exit');
  const shared = settings.raw.has('controlpath') && (await checkMaster())[0] === 0;
  const dir = await mkdtemp(join(tmpdir(), 'slipway-ssh-'));
  const control = shared ? [] : ['-S', join(dir, 'master')];
  let declined: Error | undefined;
  const askpass = await serveAskpass(dir, async (question) => {
    const answer = await ask(question);
    // ssh would send an empty answer, again and again, and sites lock an account for wrong ones.
    if (answer === undefined && question.kind === 'secret' && !/passphrase/i.test(question.title)) {
      declined = unanswered(alias, question.title);
      endLogin();
    }
    return answer;
  });
  const login = asOptions({
    ControlMaster: shared ? 'no' : 'yes',
    ControlPersist: 'no',
    ConnectTimeout: `${connectTimeoutMs / 1000}`,
    StrictHostKeyChecking: { ask: 'ask', refuse: 'yes', accept: 'accept-new' }[unknownKeys],
  });
  // `cat` ends when this process does, and the master with it. Without a terminal, ssh asks through askpass.
  const master = spawn('ssh', [...common, ...control, ...login, '--', alias, `echo ${READY}; exec cat`], {
    env: { ...process.env, ...askpass.env },
    detached: true,
  });
  // The whole group, since a jump host's questions come from an ssh of its own.
  const endLogin = (): void => void (master.pid && master.exitCode === null && process.kill(-master.pid));
  let alive = true;
  const close = (): void => {
    alive = false;
    master.kill();
    process.off('exit', close);
    rmSync(dir, { recursive: true, force: true });
  };
  process.on('exit', close);
  await new Promise<void>((resolve, reject) => {
    let [output, complaint] = ['', ''];
    master.stdout.on('data', (chunk: Buffer) => (output += chunk.toString()).includes(READY) && resolve());
    master.stderr.on('data', (chunk: Buffer) => (complaint = (complaint + chunk.toString()).slice(-4000)));
    master.on('error', reject).on('close', () => {
      close();
      reject(declined ?? explain(alias, complaint));
    });
  }).finally(() => askpass.close());
  // Without the master, a command must fail rather than log in by itself.
  const session = [...common, ...control, ...asOptions({ ControlMaster: 'no', ProxyCommand: 'false' })];
  return {
    get alive() {
      return alive;
    },
    close,
    open: (command) => Promise.resolve(toChannel(spawn('ssh', [...session, '--', alias, command]), alias)),
  };
}

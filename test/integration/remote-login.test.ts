import { once } from 'node:events';
import {
  appendFileSync,
  copyFileSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir, userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Host, disconnectAll } from '../../main/remote/host';
import { listHostAliases } from '../../main/remote/host-list';
import { scratchFolder } from '../support/cli';
import { Daemon, eventually, execute, freePorts } from '../support/loopback';
import { CAN_REPLACE_PAM, type LoopbackSshd, startSshd } from '../support/loopback-sshd';

const root = mkdtempSync(join(tmpdir(), 'slipway-login-'));
const keygen = (...args: string[]) => execute('ssh-keygen', ['-q', ...args]);
const publicKey = (file: string) => readFileSync(`${file}.pub`, 'utf8').split(' ', 2).join(' ');
const [authority, stranger] = [join(root, 'authority'), join(root, 'stranger')];
let sshd: LoopbackSshd;
let jump: LoopbackSshd;

beforeAll(async () => {
  for (const key of [authority, stranger]) await keygen('-t', 'ed25519', '-N', '', '-f', key);
  sshd = await startSshd(join(root, 'target'), { settings: [`TrustedUserCAKeys ${authority}.pub`] });
  jump = await startSshd(join(root, 'jump'));
  writeFileSync(join(sshd.home, '.bashrc'), 'echo "Welcome! 3 jobs"; printf "quota: 97%%" >&2\n');
});
afterEach(() => void (disconnectAll(), vi.unstubAllEnvs()));
afterAll(async () => {
  await Promise.all([sshd.daemon.stop(), jump.daemon.stop()]);
  rmSync(root, { recursive: true });
});

const entry = ({ port }: { port: number }, key: string) => `[127.0.0.1]:${port} ${key}\n`;

function site({ known = entry(sshd, sshd.hostKey), key = sshd.userKey, first = '', answers = [] as unknown[] } = {}) {
  const dir = scratchFolder();
  const [sshConfig, knownHosts] = [join(dir, 'config'), join(dir, 'known_hosts')];
  writeFileSync(knownHosts, known);
  const defaults = `Port ${sshd.port}\nIdentityFile ${key}\nIdentitiesOnly yes\nIdentityAgent none`;
  writeFileSync(sshConfig, `${first}\nHost *\nHostName 127.0.0.1\n${defaults}\nUserKnownHostsFile ${knownHosts}\n`);
  const questions: any[] = [];
  const ask = async (question) => (questions.push(question), answers.shift() as string | undefined);
  const host = new Host('site', { sshConfig, ask, signal: new AbortController().signal });
  return { dir, sshConfig, knownHosts, questions, host, hello: () => host.run('greet', 'echo hello') };
}

describe.each(['ssh2', 'system'])('through %s', (transport) => {
  const siteOf = (options?) => (vi.stubEnv('SLIPWAY_SSH', transport), site(options));

  test('a hashed entry on another port is trusted, and start-up noise is kept out of the output', async () => {
    const { knownHosts, host, questions } = siteOf();
    await keygen('-H', '-f', knownHosts);
    expect(await host.attempt('echo out; echo err >&2; exit 7')).toEqual({
      status: 7,
      stdout: 'out\n',
      stderr: 'err\n',
    });
    expect(questions).toEqual([]);
  });

  test('an unknown key shows its fingerprint, and is remembered only when accepted', async () => {
    const { hello, knownHosts, questions } = siteOf({ known: '', answers: [undefined, 'yes'] });
    await expect(hello()).rejects.toMatchObject({ name: 'LoginError' });
    expect(readFileSync(knownHosts, 'utf8')).toBe('');
    expect(await hello()).toBe('hello\n');
    const fingerprint = (await keygen('-l', '-f', sshd.knownHosts)).stdout.split(' ')[1];
    expect(questions[1]).toMatchObject({ kind: 'confirm', detail: expect.stringContaining(fingerprint) });
    expect(readFileSync(knownHosts, 'utf8')).toContain(sshd.hostKey);
  });

  test.each(['changed', 'revoked'])('a %s key is refused without a question', async (fault) => {
    const revoked = `${entry(sshd, sshd.hostKey)}@revoked * ${sshd.hostKey}\n`;
    const known = fault === 'changed' ? entry(sshd, publicKey(stranger)) : revoked;
    const { hello, questions } = siteOf({ known, first: 'StrictHostKeyChecking no', answers: ['yes'] });
    await expect(hello()).rejects.toThrow(fault);
    expect(questions).toEqual([]);
  });

  test('a passphrase is asked once for many commands, however slowly it is typed', async () => {
    const key = join(scratchFolder(), 'key');
    copyFileSync(sshd.userKey, key);
    await keygen('-p', '-a', '1', '-P', '', '-N', 'correct horse', '-f', key);
    const answers = ['wrong', sleep(4000, 'correct horse')];
    const { hello, questions } = siteOf({ key, first: 'ConnectTimeout 3', answers });
    expect(new Set(await Promise.all(Array.from({ length: 15 }, hello)))).toEqual(new Set(['hello\n']));
    expect(questions.map(({ kind }) => kind)).toEqual(['secret', 'secret']);
  });

  test('a jump host from an included file has its key checked too', async () => {
    const included = join(scratchFolder(), '(x86)', 'gate.conf');
    mkdirSync(dirname(included));
    writeFileSync(included, `Host gate\nPort ${jump.port}\nIdentityFile ${jump.userKey}\n`);
    const first = `Include ${included.replace('gate.conf', '*.conf')}\nHost site\nProxyJump gate`;
    const { hello, knownHosts, sshConfig } = siteOf({ first });
    expect(await listHostAliases(sshConfig)).toEqual(['gate', 'site']);
    await expect(hello()).rejects.toMatchObject({ name: 'LoginError' });
    appendFileSync(knownHosts, entry(jump, jump.hostKey));
    expect(await hello()).toBe('hello\n');
  });

  test('a ProxyCommand carries the connection, and its failure is quoted', async () => {
    const first = `ProxyCommand ssh -F ${jump.sshConfig} -W 127.0.0.1:%p ${jump.host}\nHostName 127.0.0.2`;
    const known = `[127.0.0.2]:${sshd.port} ${sshd.hostKey}\n`;
    expect(await siteOf({ first, known }).hello()).toBe('hello\n');
    const failing = siteOf({ first: 'ProxyCommand sh -c "echo no route to %n >&2"' }).host.attempt('true');
    await expect(failing).rejects.toThrow(transport === 'ssh2' ? 'no route to site' : /could not log in to site/);
  });

  test('a key in RevokedHostKeys is never trusted', async () => {
    const revoked = join(scratchFolder(), 'revoked');
    writeFileSync(revoked, `${sshd.hostKey}\n`);
    await expect(siteOf({ first: `RevokedHostKeys ${revoked}` }).hello()).rejects.toMatchObject({ name: 'LoginError' });
  });

  test('a refused login and a closed port each name their cause', async () => {
    await expect(siteOf({ key: stranger }).hello()).rejects.toThrow(/refused the login|Permission denied/);
    await expect(siteOf({ first: `Port ${await freePorts(1)}` }).hello()).rejects.toThrow(/site.*refused/);
  });

  test.skipIf(!CAN_REPLACE_PAM).each([
    ['a password, mistyped once, and a code', 'password,keyboard-interactive', ['wrong', 'sécret "1"', '123456']],
    ['a key and a code', 'publickey,keyboard-interactive', ['123456']],
  ])('%s are asked for once', async (_, methods, typed) => {
    const dir = scratchFolder();
    const [check, expected] = [join(dir, 'check'), join(dir, 'expected')];
    // Accepts the first line of the file, and takes it off.
    const script = `[ "$(tr -d '\\0')" = "$(head -n 1 ${expected})" ] && sed -i 1d ${expected}`;
    writeFileSync(check, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    writeFileSync(expected, typed.filter((answer) => answer !== 'wrong').join('\n'));
    const server = await startSshd(join(dir, 'server'), {
      settings: [
        'PermitRootLogin yes',
        'PasswordAuthentication yes',
        'KbdInteractiveAuthentication yes',
        `AuthenticationMethods ${methods}`,
      ],
      pam: [
        'auth optional pam_echo.so Have your token ready',
        `auth requisite pam_exec.so expose_authtok quiet ${check}`,
        'auth required pam_permit.so',
      ],
    });
    onTestFinished(() => server.daemon.stop());
    const options = { known: entry(server, server.hostKey), key: server.userKey, first: `Port ${server.port}` };
    const { hello, questions } = siteOf({ ...options, answers: [...typed] });
    expect(await Promise.all([hello(), hello(), hello()])).toEqual(Array(3).fill('hello\n'));
    expect(questions.map(({ kind }) => kind)).toEqual(typed.map(() => 'secret'));
    expect(readFileSync(expected, 'utf8')).toBe('');
    expect(questions.at(-1).detail).toContain('Have your token ready');

    disconnectAll();
    const unattended = siteOf(options);
    await expect(unattended.hello()).rejects.toThrow('got no answer');
    expect(unattended.questions).toHaveLength(1);
  });
});

test('the agent signs for a key whose private half is not on disk', async () => {
  const socket = join(scratchFolder(), 'agent');
  const agent = new Daemon(['ssh-agent', '-D', '-a', socket]).start();
  onTestFinished(() => agent.stop());
  await eventually('the agent', () => existsSync(socket));
  await execute('ssh-add', [sshd.userKey], { env: { ...process.env, SSH_AUTH_SOCK: socket } });
  const { hello } = site({ key: stranger, first: `IdentityAgent ${socket}\nIdentitiesOnly no` });
  expect(await hello()).toBe('hello\n');
});

test("a certificate makes the system's ssh take over by itself", async () => {
  const key = join(scratchFolder(), 'key');
  await keygen('-t', 'ed25519', '-N', '', '-f', key);
  await keygen('-s', authority, '-I', 'test', '-n', userInfo().username, `${key}.pub`);
  expect(await site({ key }).hello()).toBe('hello\n');
});

test('a host that never answers times out', async () => {
  const silent = createServer((socket) => socket.resume()).listen(0, '127.0.0.1');
  await once(silent, 'listening');
  onTestFinished(() => void silent.close());
  const first = `Port ${(silent.address() as AddressInfo).port}\nConnectTimeout 1`;
  await expect(site({ first }).hello()).rejects.toThrow(/Cannot reach site .* does not answer/);
});

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, cpSync, mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { execute } from '../support/loopback';
import type { LoopbackSshd } from '../support/loopback-sshd';

/** Where each part lies in the installed application, with Node in the place of Electron. */
const INSTALLATION = {
  'build/windows-node/node.exe': 'Slipway.exe',
  'resources/windows/slipway.cmd': 'bin/slipway.cmd',
  'package.json': 'resources/app.asar/package.json',
  'out/cli': 'resources/app.asar/out/cli',
  ...Object.fromEntries(
    ['build/kit', 'native', 'out/worker', 'resources'].map((path) => [path, `resources/app.asar.unpacked/${path}`]),
  ),
};
const APPLICATION = 'C:\\Program Files\\Slipway';

export type Windows = Awaited<ReturnType<typeof startWindows>>;

/** A fresh Wine prefix with Slipway installed, whose user has the host of `sshd` configured. */
export async function startWindows(sshd: LoopbackSshd) {
  const root = mkdtempSync(join(tmpdir(), 'slipway-wine-'));
  const drive = join(root, 'prefix/drive_c');
  const here = (path: string) => join(drive, path.slice(3).replaceAll('\\', '/'));
  const there = (path: string) => `C:\\${relative(drive, path).replaceAll('/', '\\')}`;
  const env = {
    ...{ PATH: process.env.PATH, HOME: root, USER: 'ann', LANG: 'C.UTF-8' },
    ...{ WINEPREFIX: join(root, 'prefix'), WINEDEBUG: '-all' },
  };
  await execute('wine', ['winecfg', '-v', 'win10'], { env });
  for (const [from, to] of Object.entries(INSTALLATION)) cpSync(from, join(here(APPLICATION), to), { recursive: true });

  // The paths have the forms that Microsoft's ssh prints, and the host's key is only in the machine's own file.
  const paths = [
    'identityfile C:\\My Keys/id',
    'userknownhostsfile C:\\My Keys/known_hosts C:\\My Keys/known_hosts2',
    'globalknownhostsfile __PROGRAMDATA__\\ssh/ssh_known_hosts __PROGRAMDATA__\\ssh/ssh_known_hosts2',
  ];
  const settings = (await execute('ssh', ['-F', sshd.sshConfig, '-G', sshd.host])).stdout.split('\n');
  const portable = settings.filter((line) => !/^(identityfile|identityagent|\w+knownhostsfile) /.test(line));
  const configureSsh = (...more: string[]) =>
    writeFileSync(here('C:\\ssh.txt'), [...more, ...paths, ...portable].join('\r\n'));
  configureSsh();
  cpSync(sshd.userKey, here('C:\\My Keys\\id'));
  cpSync(sshd.knownHosts, here('C:\\ProgramData\\ssh\\ssh_known_hosts'));
  cpSync('test/windows/ssh-stand-in.cjs', here('C:\\ssh.cjs'));
  const standIn = { NODE_OPTIONS: '--require C:/ssh.cjs', SSH_ANSWER: 'C:\\ssh.txt' };

  /** Node cannot write to a pipe that comes from outside Wine, so the output goes through files. */
  async function run(args: string[], cwd = drive) {
    const folder = mkdtempSync(join(root, 'output-'));
    const files = ['stdout', 'stderr'].map((name) => join(folder, name));
    const outputs = files.map((file) => openSync(file, 'w'));
    const child = spawn('wine', args, { cwd, env: { ...env, ...standIn }, stdio: ['ignore', ...outputs] });
    outputs.forEach((output) => closeSync(output));
    const [status] = await once(child, 'exit');
    const [stdout, stderr] = files.map((file) => readFileSync(file, 'utf8'));
    return { status, stdout, stderr, json: () => JSON.parse(stdout || stderr) };
  }
  const node = (args: string[], cwd?: string) => run([`${APPLICATION}\\Slipway.exe`, ...args], cwd);

  return {
    here,
    there,
    configureSsh,
    node,
    /** Through the installed batch file, whose shell gives some characters a meaning. */
    command: (...args: string[]) => run([`${APPLICATION}\\bin\\slipway.cmd`, ...args]),
    slipway: (args: string[], cwd?: string) =>
      node([`${APPLICATION}\\resources\\app.asar\\out\\cli\\slipway.js`, ...args], cwd),
    async stop() {
      await execute('wineserver', ['--kill'], { env }).catch(() => {});
      rmSync(root, { recursive: true, maxRetries: 3 });
    },
  };
}

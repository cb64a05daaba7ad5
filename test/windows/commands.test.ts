// Node for Windows runs the built command under Wine. Slow, so not part of `npm test`: run `npm test -- windows`.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { slipway as onLinux } from '../support/cli';
import { eventually } from '../support/loopback';
import { type LoopbackCluster, startLoopbackCluster } from '../support/loopback-cluster';
import { MATRIX, MATRIX_SOLUTION, TINY_TRAINING, readSolution, shellJob } from '../support/runs';
import { type Windows, startWindows } from './wine';

let cluster: LoopbackCluster;
let windows: Windows;
const ON = ['--on', 'loopback'];

beforeAll(async () => {
  cluster = await startLoopbackCluster();
  // Without a Node of its own, the host is sent the kit's.
  writeFileSync(join(cluster.home, '.bash_profile'), 'node() { false; }\n');
  windows = await startWindows(cluster);
});
afterAll(() => Promise.all([windows?.stop(), cluster?.stop()]));

/** A folder on drive C that is both the current one and the workspace. */
function folder() {
  const dir = mkdtempSync(windows.here('C:\\Zoë (work) '));
  const slipway = (...args: string[]) => windows.slipway([...args, '--workspace', windows.there(dir)], dir);
  return {
    dir,
    slipway,
    async json(...args: string[]) {
      const { status, stderr, json } = await slipway(...args, '--json');
      expect(status, stderr).toBe(0);
      return json();
    },
    write(name: string, content: string | Buffer) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(join(dir, name), content);
    },
    read: (...path: string[]) => readFileSync(join(dir, ...path), 'utf8'),
  };
}

test('the installed command passes on its arguments and its status', async () => {
  expect((await windows.node(['-p', 'process.platform'])).stdout).toBe('win32\n');
  const { status, stdout } = await windows.command('examples', '--workspace', 'C:\\My Work');
  expect([status, stdout]).toEqual([0, 'The examples are in C:\\My Work.\n']);
  expect((await windows.command('cluster', 'check')).status).toBe(2);
});

test('clusters and jobs give what they give on Linux', async () => {
  const { dir, slipway, json } = folder();
  await json('examples');
  for (const line of [
    'cluster check clusters\\aurora --slurm 20.11',
    'cluster show clusters\\aurora --json',
    'job plan jobs\\hybrid.yaml --cluster clusters\\gpu --json',
    'job script jobs\\hybrid.yaml --cluster clusters\\aurora',
    'job import jobs\\report.sh',
  ]) {
    const { status, stdout } = await onLinux(line.replaceAll('\\', '/').split(' '), { cwd: dir });
    expect(stdout).not.toBe('');
    expect(await slipway(...line.split(' ')), line).toMatchObject({ status, stdout });
  }
});

test('a cluster is made from this machine and from a host, fixed, and copied back', async () => {
  const { dir, json, read, write } = folder();
  await json('cluster', 'new', 'desk', '--this-machine');
  expect((await json('cluster', 'show', 'clusters\\desk')).nodes).toHaveLength(1);
  await json('cluster', 'new', 'site', '--from', 'loopback');
  const original = readFileSync(join(cluster.confDir, 'vehca.conf'), 'utf8');
  write('clusters/site/vehca.conf', original.replaceAll('\n', '\r\n'));
  expect((await json('cluster', 'fix', 'clusters\\site', '--write')).written).toEqual(['vehca.conf']);
  await json('cluster', 'copy', 'clusters\\site', 'loopback', '--to', `${dir}/on-host`, '--write');
  expect(read('on-host/vehca.conf')).toBe(original);
});

test('hosts are listed through an Include with a Windows path', async () => {
  const { dir, json, write } = folder();
  write('sites/a.conf', 'Host alpha\r\n');
  write('config', `Include "${windows.there(dir)}\\sites\\*.conf"\r\nHost beta\r\n`);
  expect(await json('hosts', '--ssh-config', 'config')).toEqual(['alpha', 'beta']);
});

test('a job takes its files to Slurm, its scripts stay programs, and its results come back', async () => {
  const { dir, json, read, write } = folder();
  const field = randomBytes(1 << 20);
  write('data/field', field);
  write('case/model', '#!/bin/sh\ntools/copy-0 ../data/field "$SLIPWAY_RESULTS/field" && echo done\n');
  for (let index = 0; index < 6; index++) write(`case/tools/copy-${index}`, '#!/bin/sh\ncp "$@"\n');
  write('case/job.yaml', '\uFEFFstage: [tools, ..\\data\\field]\r\ngroups:\r\n  - executable: ./model\r\n');
  const { id, state, remote } = await json('run', 'case\\job.yaml', ...ON);
  expect([state, read('runs', id, 'stdout.log')]).toEqual(['completed', 'done\n']);
  expect(readFileSync(join(dir, 'runs', id, 'results/field')).equals(field)).toBe(true);
  await json('delete', id);
  expect([readdirSync(join(dir, 'runs')), existsSync(remote.dir)]).toEqual([[], false]);
});

test('files that Windows cannot hold stay on the host, and are named', async () => {
  const { dir, json, write } = folder();
  write('job.json', JSON.stringify(shellJob('touch fine 12:00.dat "what?" aux.txt Same same')));
  const { id, state, reason } = await json('run', 'job.json', ...ON);
  expect([state, readdirSync(join(dir, 'runs', id, 'work'))]).toEqual(['completed', ['fine']]);
  expect(reason).toMatch(/Windows does not allow \(\S+ and 2 others\).*only in case \(\S+ and 1 other\)/);
});

test("a solve and a training run on the host, with the kit's Node", async () => {
  const { dir, json, write } = folder();
  write('in/A.mtx', MATRIX);
  await json('solve', 'in\\A.mtx', '--out', 'out\\x.mtx', ...ON);
  expect(readSolution(join(dir, 'out/x.mtx'))).toEqual(MATRIX_SOLUTION);
  expect(readdirSync(join(cluster.home, '.slipway/kits'))).toContainEqual(expect.stringMatching(/^node-/));
  const train = (...more: string[]) =>
    json('train', ...TINY_TRAINING, ...more, '--steps', '2', '--threads', '1', ...ON);
  const { id, losses } = await train();
  expect(losses).toHaveLength(2);
  const further = await train('load_checkpoint=true', `checkpoint_dir=${cluster.home}/.slipway/runs/${id}`);
  expect(further.losses[0]).not.toBe(losses[0]);
});

test('a detached run is cancelled while another program has its record open', async () => {
  const { dir, json, write } = folder();
  write('job.json', JSON.stringify(shellJob('sleep 600')));
  const { id } = await json('run', 'job.json', '--detach', ...ON);
  const record = JSON.stringify(`runs/${id}/run.json`);
  // It lets go a second after Slipway has taken the lock to write.
  const hold = `fs.openSync(${record}); fs.writeFileSync('open', '');
    setInterval(() => fs.existsSync(${record} + '.lock') && setTimeout(process.exit, 1000), 1)`;
  const reader = windows.node(['-e', hold], dir);
  await eventually('the reader', () => existsSync(join(dir, 'open')));
  expect((await json('cancel', id)).state).toBe('cancelled');
  await reader;
});

test('a ProxyCommand carries the connection', async () => {
  const { dir, json, write } = folder();
  write('relay.cjs', "process.stdin.pipe(require('net').connect(process.argv[2], '127.0.0.1')).pipe(process.stdout);");
  windows.configureSsh(`proxycommand "C:\\Program Files\\Slipway\\Slipway.exe" "${windows.there(dir)}\\relay.cjs" %p`);
  onTestFinished(() => windows.configureSsh());
  expect((await json('hosts', 'loopback')).slurm).toMatch(/^slurm/);
  windows.configureSsh('proxycommand exit 3');
  expect((await folder().slipway('hosts', 'loopback')).stderr).toContain('its ProxyCommand ended (exit status 3)');
});

test('what needs Linux or macOS says so', async () => {
  const { slipway, write } = folder();
  write('A.mtx', MATRIX);
  expect(await slipway('solve', 'A.mtx')).toMatchObject({ status: 1, stderr: expect.stringContaining('on a host') });
  expect((await slipway('doctor')).stdout).toContain('Windows has no cpu module');
});

import { mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { disconnectAll } from '../../main/remote/host';
import { standaloneNode } from '../../main/remote/kit-contents';
import { identify, isAlive } from '../../main/runs/process';
import { scratchFolder } from '../support/cli';
import { eventually } from '../support/loopback';
import { type LoopbackSshd, startSshd } from '../support/loopback-sshd';
import { MATRIX, MATRIX_SOLUTION, readSolution, shellJob, workbench } from '../support/runs';

const root = mkdtempSync(join(tmpdir(), 'slipway-workstation-'));
const tools = join(root, 'bin');
const PATH = `${tools}:/usr/bin:/bin`;
let sshd: LoopbackSshd;

beforeAll(async () => {
  mkdirSync(tools);
  for (const name of ['node', 'sbatch']) writeFileSync(join(tools, name), '#!/bin/sh\nexit 127\n', { mode: 0o755 });
  const env = { PATH, SLIPWAY_SCHEDULER: 'none', SLIPWAY_HOME: join(root, 'scratch space') };
  sshd = await startSshd(join(root, 'ssh'), { env });
});
afterAll(async () => {
  disconnectAll();
  await sshd.daemon.stop();
  rmSync(root, { recursive: true });
});

test.skipIf(!standaloneNode())('a solve runs on a workstation that has neither Slurm nor Node', async () => {
  const bench = workbench(root, sshd);
  const [matrix, out] = [bench.write('A.mtx', MATRIX), join(bench.dir, 'x.mtx')];
  await bench.finish(bench.api.runs.start({ job: { workload: { kind: 'solve', matrix, out } }, host: sshd.host }));
  expect(readSolution(out)).toEqual(MATRIX_SOLUTION);
  expect(readdirSync(join(root, 'scratch space/kits'))).toContainEqual(expect.stringMatching(/^node-/));
});

test('a run outlives its connection, and is cancelled or found dead', async () => {
  const bench = workbench(root, sshd);
  const [cancelled, killed] = await Promise.all([1, 2].map(() => bench.start(shellJob('echo $$; exec sleep 600'))));
  disconnectAll();
  expect((await bench.until(cancelled, () => bench.read(cancelled))).state).toBe('running');
  const rank = identify(Number(bench.read(cancelled)));
  expect((await bench.api.runs.cancel({ id: cancelled.id })).state).toBe('cancelled');
  await eventually('the rank to end', () => !isAlive(rank));
  process.kill(Number(killed.remote?.jobId), 'SIGKILL');
  expect((await bench.finish(killed)).state).toBe('lost');
});

test.each([
  ['is broken', `timeout() { echo "Munge encode failed"; return 1; }`, /Slurm does not work on loopback .*Munge/],
  ['is a module', 'module() { echo "/opt/modules:"; echo "slurm/23.11(default)"; } >&2', /has Slurm .*finds no sbatch/],
  ['is not on the PATH', 'export SLURM_CONF=/dev/null', /has Slurm .*finds no sbatch/],
  [
    'is another one',
    'type() { [ "$2" = qsub ] && echo /opt/pbs/bin/qsub; }',
    /(qsub|slurm.conf)\).*SLIPWAY_SCHEDULER=none/,
  ],
])('a login node whose scheduler %s is not taken for a workstation', async (fault, profile, message) => {
  const login = await startSshd(scratchFolder(), { env: { PATH } });
  onTestFinished(() => login.daemon.stop());
  const hide = fault === 'is broken' ? '' : 'type() { false; }';
  writeFileSync(join(login.home, '.bash_profile'), `${hide}\n${profile}\n`);
  await expect(workbench(root, login).start(shellJob('true'))).rejects.toThrow(message);
});

test('a staged program needs no execute bit, finds its empty folders, and keeps its changes when resumed', async () => {
  const bench = workbench(root, sshd);
  bench.write('model', '#!/bin/sh\necho step >>case/state; cp case/state case/out/; [ $SLIPWAY_RESUME = 1 ]\n');
  bench.write('case/state', 'start\n');
  mkdirSync(join(bench.dir, 'case/out'));
  const run = await bench.run({ stage: ['case'], groups: [{ executable: './model' }] });
  rmSync(run.remote!.dir, { recursive: true });
  expect((await bench.finish(bench.api.runs.resume({ id: run.id }))).state).toBe('completed');
  expect(bench.read(run, 'work/case/out/state')).toBe('start\nstep\nstep\n');
});

test.each([1, 6])('%i staged scripts without execute bits are programs there, and data is not', async (count) => {
  const bench = workbench(root, sshd);
  for (let index = 0; index < count; index++) bench.write(`tools/${index}`, '#!/bin/sh\necho ran\n');
  bench.write('tools/data', '# text\n');
  const run = await bench.run(shellJob('tools/0 && [ ! -x tools/data ]', { stage: ['tools'] }));
  expect([run.state, bench.read(run)]).toEqual(['completed', 'ran\n']);
});

test('two files that would be staged in one place are refused', async () => {
  const bench = workbench(root, sshd);
  const stage = [bench.write('a/input', '1'), bench.write('b/input', '2')];
  await expect(bench.start(shellJob('true', { stage }))).rejects.toThrow(`${stage.join(' and ')} would be staged`);
});

test('a script with Windows line ends is named before it runs', async () => {
  const bench = workbench(root, sshd);
  bench.write('model', '#!/bin/sh\r\ntrue\r\n');
  await expect(bench.start({ groups: [{ executable: './model' }] })).rejects.toThrow('./model has Windows line ends');
});

test('a large result is left alone while it is being written, and fetched at the end', async () => {
  const bench = workbench(root, sshd);
  const grow = 'head -c 1000000 /dev/zero >>"$SLIPWAY_RESULTS/field"';
  const run = await bench.start(
    shellJob(
      `${grow}; echo up; until [ -e ${bench.dir}/go ]; do touch "$SLIPWAY_RESULTS/field"; sleep 0.5; done; ${grow}`,
    ),
  );
  await bench.until(run, () => bench.read(run));
  expect(readdirSync(join(run.dir, 'results'))).toEqual([]);
  bench.write('go', '');
  expect(bench.read(await bench.finish(run), 'results/field')).toHaveLength(2_000_000);
});

test('a run whose launcher went silent on another machine is lost, and not pending for ever', async () => {
  const bench = workbench(root, sshd);
  const { id, dir, remote, ...run } = await bench.run(shellJob('true'));
  const launcher = { machine: 'elsewhere', pid: 1, birth: '' };
  const path = join(dir, 'run.json');
  writeFileSync(
    path,
    JSON.stringify({ ...run, state: 'pending', attempt: 2, launcher, remote: { ...remote, jobId: undefined } }),
  );
  expect((await bench.api.runs.get({ id, refresh: true })).state).toBe('pending');
  utimesSync(path, 0, 0);
  expect((await bench.api.runs.get({ id, refresh: true })).state).toBe('lost');
});

test('names that cannot be used here stay on the host, and the run still ends', async () => {
  const bench = workbench(root, sshd);
  const run = await bench.run(shellJob(`touch "$(printf 'caf\\351')" café ${'x'.repeat(255)}`));
  expect(run).toMatchObject({ state: 'completed', reason: expect.stringContaining('not UTF-8') });
  expect(readdirSync(join(run.dir, 'work'))).toEqual(['café']);
});

test("a run is not given up while the host's file system is away, only when its own folder is gone", async () => {
  const bench = workbench(root, sshd);
  const [kept, purged] = await Promise.all([1, 2].map(() => bench.start(shellJob('echo 42'))));
  for (const { remote } of [kept, purged]) await eventually('the end', () => !isAlive(identify(Number(remote!.jobId))));
  const home = join(root, 'scratch space');
  renameSync(home, `${home}.away`);
  const waiting = await bench.api.runs.get({ id: kept.id, refresh: true });
  renameSync(`${home}.away`, home);
  expect(waiting.notice).toContain('file system may be down');
  rmSync(purged.remote!.dir, { recursive: true });
  expect([bench.read(await bench.finish(kept)), (await bench.finish(purged)).state]).toEqual(['42\n', 'lost']);
});

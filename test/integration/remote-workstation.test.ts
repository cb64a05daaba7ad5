import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { disconnectAll } from '../../main/remote/host';
import { standaloneNode } from '../../main/remote/kit-contents';
import { identify, isAlive } from '../../main/runs/process';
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

test('a login node whose Slurm is broken is not taken for a workstation', async () => {
  const login = await startSshd(join(root, 'login'), { env: { PATH } });
  onTestFinished(() => login.daemon.stop());
  await expect(workbench(root, login).start(shellJob('true'))).rejects.toThrow('Slurm does not work on loopback');
});

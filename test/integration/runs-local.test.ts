import { appendFileSync, existsSync, readFileSync, readdirSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { identify, isAlive } from '../../main/runs/process';
import { scratchFolder } from '../support/cli';
import { eventually } from '../support/loopback';
import {
  MATRIX,
  MATRIX_SOLUTION,
  TINY_TRAINING,
  mountSmallDisk,
  readSolution,
  shellJob,
  untilExists,
  workbench,
} from '../support/runs';

const SLEEPER = shellJob('echo $$; exec sleep 600');

async function sleeperOf(bench, run) {
  return identify(Number(await eventually('the rank to start', () => bench.read(run))));
}

test('a job runs in the folder of its file, and its output and exit status are kept', async () => {
  const bench = workbench(scratchFolder());
  bench.write('input.txt', 'north sea\n');
  bench.write('job.json', shellJob('cat input.txt; echo warning >&2; echo 42 >"$SLIPWAY_RESULTS/answer"; exit 3'));
  const { status, stdout, stderr } = await bench.command('run', 'job.json', '--json').ended;
  const run = JSON.parse(stdout);
  expect([status, run.state, run.exitCode]).toEqual([1, 'failed', 3]);
  expect(stderr).toContain('exit status 3');
  expect(await bench.api.runs.files({ id: run.id })).toEqual([{ path: 'results/answer', size: 3 }]);
  expect(await bench.command('logs', run.id).ended).toEqual({ status: 0, stdout: 'north sea\n', stderr: 'warning\n' });
});

test('a detached solve writes --out by itself, and can be run again', async () => {
  const bench = workbench(scratchFolder());
  bench.write('A.mtx', MATRIX);
  const started = JSON.parse(
    (await bench.command('solve', 'A.mtx', '--out', 'new/x.mtx', '--detach', '--json').ended).stdout,
  );
  await eventually('the solution', () => existsSync(join(bench.dir, 'new/x.mtx')));
  expect(readSolution(join(bench.dir, 'new/x.mtx'))).toEqual(MATRIX_SOLUTION);
  await bench.finish(started);
  const again = await bench.finish(bench.api.runs.again({ id: started.id }));
  expect(again).toMatchObject({ state: 'completed', kind: 'solve', hasPlan: true });
  expect(again.id).not.toBe(started.id);
});

test('a request that cannot work is refused, and leaves no run', async () => {
  const bench = workbench(scratchFolder());
  const matrix = bench.write('A.mtx', MATRIX);
  const solve = (keys) => bench.api.runs.start({ job: { workload: { kind: 'solve', matrix, ...keys } } });
  await expect(solve({ matrix: 'absent.mtx' })).rejects.toThrow(/absent.mtx \(matrix\) does not exist/);
  await expect(solve({ out: matrix })).rejects.toThrow(/would replace it/);
  await expect(solve({ out: 'a/x.npy', marginals: 'b/x.npy' })).rejects.toThrow(/Two outputs are named x.npy/);
  await expect(bench.start({ groups: [{ executable: './ocean' }] })).rejects.toThrow(/ocean.* does not exist/);
  await expect(bench.start(shellJob('', {}, { cores_per_process: 100_000 }))).rejects.toThrow(/cores/);
  await expect(bench.api.runs.get({ id: '../..' })).rejects.toThrow(/not a run id/);
  expect(await bench.api.runs.list()).toEqual([]);
});

test('Ctrl-C cancels the run and ends its ranks', async () => {
  const bench = workbench(scratchFolder());
  const command = bench.command('run', bench.write('job.json', SLEEPER));
  const rank = identify(Number(await eventually('the rank to start', () => command.output.stdout)));
  command.child.kill('SIGINT');
  expect(await command.ended).toMatchObject({ status: 1, stderr: expect.stringContaining('was cancelled') });
  expect(isAlive(rank)).toBe(false);
});

test('a completed job leaves nothing running, but a process that was finishing may do so', async () => {
  const bench = workbench(scratchFolder());
  const run = await bench.run(shellJob('sleep 600 & echo $! >pid; (sleep 0.1; echo late) &'));
  expect([run.state, bench.read(run)]).toEqual(['completed', 'late\n']);
  const pid = Number(readFileSync(join(bench.dir, 'pid'), 'utf8'));
  await eventually('the process to end', () => !existsSync(`/proc/${pid}`));
});

test('the time limit holds without Slurm', async () => {
  const bench = workbench(scratchFolder());
  expect(await bench.run({ ...SLEEPER, time: '00:00:01' })).toMatchObject({ state: 'timeout' });
});

test('the time limit is for each point of a sweep', async () => {
  const bench = workbench(scratchFolder());
  const run = await bench.run(shellJob('true', { time: '00:01:00', sweep: { n: ['1', '2', '3'] } }));
  expect(bench.read(run, 'run.sh')).toContain('SECONDS < 180');
});

test('training writes a checkpoint and stops by itself before the time limit', async () => {
  const bench = workbench(scratchFolder());
  const workload = { kind: 'train', overrides: TINY_TRAINING, steps: 1e6, threads: 1 };
  const run = await bench.finish(bench.api.runs.start({ job: { workload, time: '00:00:04' } }));
  expect(run).toMatchObject({ state: 'timeout', resumable: true, exitCode: 1 });
});

test('a run outlives the command that started it', async () => {
  const bench = workbench(scratchFolder());
  const command = bench.command('run', bench.write('job.json', shellJob(`echo a; ${untilExists('go')}; echo b`)));
  await eventually('output', () => command.output.stdout);
  command.child.kill('SIGKILL');
  await command.ended;
  const [run] = await bench.api.runs.list();
  expect(run.state).toBe('running');
  bench.write('go', '');
  expect((await bench.finish(run)).state).toBe('completed');
  expect(bench.read(run)).toBe('a\nb\n');
});

test('a dead rank or supervisor is never shown as running', async () => {
  const bench = workbench(scratchFolder());
  const [first, second] = await Promise.all([bench.start(SLEEPER), bench.start(SLEEPER)]);
  const [killed, orphan] = await Promise.all([sleeperOf(bench, first), sleeperOf(bench, second)]);
  process.kill(killed.pid, 'SIGKILL');
  process.kill(second.supervisor!.pid, 'SIGKILL');
  expect(await bench.finish(first)).toMatchObject({ state: 'failed', reason: expect.stringContaining('SIGKILL') });
  expect((await bench.finish(second)).state).toBe('lost');
  await eventually('the orphaned rank to end', () => !isAlive(orphan));
});

test("another process that has the supervisor's id is neither taken for it nor signalled", async () => {
  const bench = workbench(scratchFolder());
  const done = await bench.run(shellJob('true'));
  const record = { ...JSON.parse(bench.read(done, 'run.json')), state: 'running', attempt: 2 };
  record.supervisor.pid = process.pid;
  writeFileSync(join(done.dir, 'run.json'), JSON.stringify(record));
  expect((await bench.api.runs.cancel({ id: done.id })).state).toBe('lost');
});

test("another machine's run counts as running for as long as it shows signs of life", async () => {
  const bench = workbench(scratchFolder());
  const done = await bench.run(shellJob('true'));
  const supervisor = { machine: 'elsewhere.invalid', pid: 1, birth: '' };
  const path = join(done.dir, 'run.json');
  writeFileSync(
    path,
    JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), state: 'running', attempt: 2, supervisor }),
  );
  await expect(bench.api.runs.cancel({ id: done.id })).rejects.toThrow('Cancel it there');
  utimesSync(path, 0, 0);
  expect((await bench.api.runs.get({ id: done.id })).state).toBe('lost');
});

test('a torn last event costs only that event, also after a resume', async () => {
  const bench = workbench(scratchFolder());
  const matrix = bench.write('A.mtx', MATRIX.replace('3 3 2\n', '3 3 -2\n'));
  const failed = await bench.finish(bench.api.runs.start({ job: { workload: { kind: 'solve', matrix } } }));
  expect(failed).toMatchObject({ state: 'failed', reason: expect.stringContaining('positive definite') });
  const before = await bench.api.runs.events({ id: failed.id });
  appendFileSync(join(failed.dir, 'events.jsonl'), '{"time":1,"type":"prog');
  expect(await bench.api.runs.events({ id: failed.id })).toEqual(before);
  bench.write('A.mtx', MATRIX);
  expect(await bench.finish(bench.api.runs.resume({ id: failed.id }))).toMatchObject({
    state: 'completed',
    attempt: 2,
  });
  expect((await bench.api.runs.events({ id: failed.id }))[before.length]).toMatchObject({
    type: 'started',
    attempt: 2,
  });
});

test('a full disk is named as the cause', async ({ skip }) => {
  const workspace = join(scratchFolder(), 'small');
  onTestFinished((mountSmallDisk(workspace, 128) ?? skip('mounting a small disk needs root')).remove);
  const bench = workbench(scratchFolder(), { workspace });
  const run = await bench.run(shellJob('head -c 1000000 /dev/zero >"$SLIPWAY_RESULTS/big"'));
  expect(run).toMatchObject({ state: 'failed', reason: expect.stringContaining('is full') });
});

test('a damaged record hides no other run, and deleting follows no link', async () => {
  const bench = workbench(scratchFolder());
  const [damaged, sound] = await Promise.all([bench.run(shellJob('true')), bench.run(shellJob('true'))]);
  writeFileSync(join(damaged.dir, 'run.json'), '{"format": 1, "na');
  const states = (await bench.api.runs.list()).map(({ id, state }) => [id, state]);
  expect(Object.fromEntries(states)).toEqual({ [damaged.id]: 'lost', [sound.id]: 'completed' });
  const precious = bench.write('data/precious', 'keep');
  symlinkSync(join(bench.dir, 'data'), join(sound.dir, 'results/link'));
  await bench.api.runs.remove({ id: sound.id });
  await bench.api.runs.remove({ id: damaged.id });
  expect(readdirSync(join(bench.workspace, 'runs'))).toEqual([]);
  expect(readFileSync(precious, 'utf8')).toBe('keep');
});

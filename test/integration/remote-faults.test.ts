import { randomBytes } from 'node:crypto';
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { disconnectAll } from '../../main/remote/host';
import { eventually } from '../support/loopback';
import { type LoopbackCluster, startLoopbackCluster } from '../support/loopback-cluster';
import { startProxy } from '../support/loopback-proxy';
import { mountSmallDisk, shellJob, untilExists, workbench } from '../support/runs';

const MIB = 1024 ** 2;
const tools = mkdtempSync(join(tmpdir(), 'slipway-tools-'));
let cluster: LoopbackCluster;

// The real sbatch, whose answer is held back for as long as a job's folder asks.
const SBATCH = `#!/bin/sh
/usr/bin/sbatch "$@" || exit
gate=$(sed -n 's/.*"name":"hold:\\([^"]*\\)".*/\\1/p' job.yaml)
[ -z "$gate" ] || { : >"$gate/submitted"; until [ -e "$gate/go" ]; do sleep 0.05; done; }
`;

beforeAll(async () => {
  writeFileSync(join(tools, 'sbatch'), SBATCH, { mode: 0o755 });
  writeFileSync(join(tools, 'squeue'), `#!/bin/sh\necho >>${tools}/queries\nexec /usr/bin/squeue "$@"\n`, {
    mode: 0o755,
  });
  cluster = await startLoopbackCluster({
    settings: { MinJobAge: '2', MessageTimeout: '2', JobCompType: 'jobcomp/filetxt', JobCompLoc: '$DIR/log/jobs' },
    sshd: { env: { PATH: `${tools}:/usr/bin:/bin` } },
  });
});
afterAll(async () => {
  disconnectAll();
  await cluster.stop();
  rmSync(tools, { recursive: true });
});

async function behindProxy(context) {
  const proxy = await startProxy(cluster);
  context.onTestFinished(() => void proxy.stop());
  return { proxy, bench: workbench(cluster.dir, { host: cluster.host, sshConfig: proxy.sshConfig }) };
}

/** How often Slurm has run a job in the run's folder. */
function timesRun({ id }) {
  const path = join(cluster.dir, 'log/jobs');
  return eventually(
    'the job log',
    () => existsSync(path) && readFileSync(path, 'utf8').split(`/runs/${id} `).length - 1,
  );
}

describe.concurrent('when the connection drops', () => {
  test('an upload and a download go on where they were cut', async (context) => {
    const { proxy, bench } = await behindProxy(context);
    const data = randomBytes(24 * MIB);
    bench.write('data', data);
    proxy.cutAt = { up: 20 * MIB, down: 20 * MIB };
    const run = await bench.run(
      shellJob('cp data "$SLIPWAY_RESULTS/.copy"; mv "$SLIPWAY_RESULTS/.copy" copy', { stage: ['data'] }),
    );
    context.expect(run.state).toBe('completed');
    context.expect(readFileSync(join(run.dir, 'work/copy')).equals(data)).toBe(true);
    context.expect(proxy.connections).toBe(3);
    context.expect(Math.max(proxy.bytes.up, proxy.bytes.down)).toBeLessThan(36 * MIB);
  });

  test('an upload that cannot go on is cancelled from the other front', async (context) => {
    const { proxy, bench } = await behindProxy(context);
    bench.write('data', Buffer.alloc(8 * MIB));
    proxy.cutAt.up = MIB;
    const starting = bench.start(shellJob('true', { stage: ['data'] }));
    await eventually('a connection', () => proxy.connections);
    proxy.down = true;
    await eventually('the cut', () => proxy.cutAt.up === Infinity);
    const [{ id }] = await bench.api.runs.list();
    context.expect((await bench.command('cancel', id).ended).stdout).toContain('was cancelled');
    context.expect((await starting).remote?.jobId).toBeUndefined();
  });

  test('during submission, the job is submitted exactly once', async (context) => {
    const { proxy, bench } = await behindProxy(context);
    const running = bench.run(shellJob('echo once', { name: `hold:${bench.dir}` }));
    await eventually('sbatch', () => existsSync(join(bench.dir, 'submitted')));
    proxy.cut();
    await eventually('a new connection', () => proxy.connections === 2);
    bench.write('go', '');
    const run = await running;
    context.expect([run.state, bench.read(run), await timesRun(run)]).toEqual(['completed', 'once\n', 1]);
  });

  test('while following, the run says so, and the log arrives whole', async (context) => {
    const { proxy, bench } = await behindProxy(context);
    const run = await bench.start(shellJob(`seq 1000; ${untilExists(join(bench.dir, 'go'))}; seq 1001 2000`));
    let [output, notice] = ['', undefined as string | undefined];
    const onEvent = (update) => ([output, notice] = [output + (update.output.stdout ?? ''), update.run.notice]);
    const following = bench.api.runs.follow({ id: run.id, output: 'all' }, { onEvent });
    await eventually('output', () => output);
    proxy.down = true;
    proxy.cut();
    bench.write('go', '');
    await eventually('a notice', () => notice?.includes('dropped'));
    proxy.down = false;
    context.expect((await following).state).toBe('completed');
    context.expect(output).toBe(Array.from({ length: 2000 }, (_, i) => `${i + 1}\n`).join(''));
  });
});

async function killedWhileSubmitting(script: string) {
  const bench = workbench(cluster.dir, cluster);
  const job = bench.write('job.json', shellJob(script, { name: `hold:${bench.dir}` }));
  const command = bench.command('run', job, '--on', cluster.host);
  await eventually('sbatch', () => existsSync(join(bench.dir, 'submitted')));
  command.child.kill('SIGKILL');
  await command.ended;
  return bench;
}

describe.concurrent('when Slipway is killed', () => {
  test('in the middle of submitting, the job is found again', async ({ expect }) => {
    const bench = await killedWhileSubmitting('echo once');
    const [found] = await bench.api.runs.list({ refresh: true });
    expect(found.state).toBe('pending');
    bench.write('go', '');
    const run = await bench.finish(found);
    expect([run.state, bench.read(run), await timesRun(run)]).toEqual(['completed', 'once\n', 1]);
  });

  test('in the middle of an upload, the run is lost until it is resumed', async (context) => {
    const { proxy, bench } = await behindProxy(context);
    bench.write('data', Buffer.alloc(8 * MIB));
    proxy.cutAt.up = 4 * MIB;
    const command = bench.command(
      'run',
      bench.write('job.json', shellJob('wc -c <data', { stage: ['data'] })),
      '--on',
      cluster.host,
    );
    await eventually('a connection', () => proxy.connections);
    proxy.down = true;
    await eventually('the cut', () => proxy.cutAt.up === Infinity);
    command.child.kill('SIGKILL');
    await command.ended;
    proxy.down = false;
    const [{ id, state }] = await bench.api.runs.list({ refresh: true });
    context.expect(state).toBe('lost');
    context.expect(bench.read(await bench.finish(bench.api.runs.resume({ id })))).toBe(`${8 * MIB}\n`);
  });

  test('a job that was cancelled before its id was known is still cancelled in Slurm', async ({ expect }) => {
    const bench = await killedWhileSubmitting('sleep 600');
    const [run] = await bench.api.runs.list();
    const cancelling = bench.api.runs.cancel({ id: run.id });
    await bench.until(run, ({ cancelRequested }) => cancelRequested);
    bench.write('go', '');
    expect([(await cancelling).state, await timesRun(run)]).toEqual(['cancelled', 1]);
  });

  test('two fronts that follow one run both see all of it', async ({ expect }) => {
    const bench = workbench(cluster.dir, cluster);
    const run = await bench.start(shellJob('for i in $(seq 30); do seq 2000; sleep 0.05; done; seq 99999 >result'));
    const [command] = await Promise.all([bench.command('logs', '-f', run.id).ended, bench.finish(run)]);
    const truth = readFileSync(join(run.remote!.dir, 'stdout.log'), 'utf8');
    expect([command.status, command.stdout === truth, bench.read(run) === truth]).toEqual([0, true, true]);
    expect(bench.read(run, 'work/result')).toMatch(/\n99999\n$/);
  });

  test('a rank that dies fails the run', async ({ expect }) => {
    const job = shellJob('[ $SLIPWAY_RANK = 1 ] && kill -9 $$; sleep 600', {}, { processes: 2, process_type: 'MPI' });
    expect((await workbench(cluster.dir, cluster).run(job)).state).toBe('failed');
  });
});

test('a node that goes down fails its run, or has it requeued', async () => {
  const bench = workbench(cluster.dir, cluster);
  const sleeper = (option: string) =>
    bench.start(shellJob('echo up; sleep 600', { sbatch: [option] }, { nodelist: 'aurora2' }));
  const [once, requeued] = await Promise.all([sleeper('--no-requeue'), sleeper('--requeue')]);
  for (const run of [once, requeued]) await bench.until(run, () => bench.read(run));
  await cluster.run('scontrol', 'update', 'nodename=aurora2', 'state=down', 'reason=test');
  expect(await bench.finish(once)).toMatchObject({ state: 'failed', reason: 'A node failed while it ran.' });
  await bench.until(requeued, ({ state }) => state === 'pending');
  expect((await bench.api.runs.cancel({ id: requeued.id })).state).toBe('cancelled');
});

test('while the controller is down, runs keep their state and a submission waits', async () => {
  const bench = workbench(cluster.dir, cluster);
  const run = await bench.start(shellJob(`echo up; ${untilExists(join(bench.dir, 'go'))}`));
  await bench.until(run, () => bench.read(run));
  await cluster.controller.stop('SIGTERM');
  const late = bench.run(shellJob('echo late'));
  expect(await bench.until(run, ({ notice }) => notice)).toMatchObject({
    state: 'running',
    notice: expect.stringContaining('controller'),
  });
  cluster.controller.start();
  bench.write('go', '');
  expect([(await bench.finish(run)).state, (await late).state, await timesRun(await late)]).toEqual([
    'completed',
    'completed',
    1,
  ]);
});

test('a full disk on either side is named, and nothing is lost', async ({ skip }) => {
  const [here, there] = [join(cluster.dir, 'small'), join(cluster.home, '.slipway/runs')];
  const local = mountSmallDisk(here, 256) ?? skip('mounting a small disk needs root');
  const remote = mountSmallDisk(there, 256)!;
  onTestFinished(() => (local.remove(), remote.remove()));
  const bench = workbench(cluster.dir, { ...cluster, workspace: here });
  bench.write('data', Buffer.alloc(MIB, 'x'));
  await expect(bench.start(shellJob('cp data copy', { stage: ['data'] }))).rejects.toThrow(
    /store data on loopback.*No space left/,
  );
  remote.enlarge();
  const [{ id }] = await bench.api.runs.list();
  await expect(bench.finish(bench.api.runs.resume({ id }))).rejects.toThrow(/is full. The files are safe on loopback/);
  local.enlarge();
  const run = await bench.api.runs.follow({ id });
  expect([run.state, bench.read(run, 'work/copy').length]).toEqual(['completed', MIB]);
});

test('100 runs at once share one connection, and few queries', async (context) => {
  const { proxy, bench } = await behindProxy(context);
  const job = (index: number) => shellJob('', { script: `echo ${index}` });
  const started = await Promise.all(Array.from({ length: 100 }, (_, index) => bench.start(job(index))));
  const began = Date.now();
  writeFileSync(join(tools, 'queries'), '');
  const runs = await Promise.all(started.map(bench.finish));
  expect(runs.map((run) => `${run.state} ${bench.read(run)}`)).toEqual(runs.map((_, index) => `completed ${index}\n`));
  expect(proxy.connections).toBe(1);
  expect(readFileSync(join(tools, 'queries')).length).toBeLessThanOrEqual(1 + (Date.now() - began) / 1000);
  expect(readFileSync(join(cluster.dir, 'ssh/sshd.log'), 'utf8')).not.toContain('no more sessions');
});

import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { disconnectAll } from '../../main/remote/host';
import { Daemon, eventually, freePorts } from '../support/loopback';
import { type LoopbackCluster, startLoopbackCluster } from '../support/loopback-cluster';
import { MATRIX, MATRIX_SOLUTION, TINY_TRAINING, readSolution, shellJob, workbench } from '../support/runs';

let cluster: LoopbackCluster;
const newBench = () => workbench(cluster.dir, cluster);

beforeAll(async () => {
  cluster = await startLoopbackCluster({ settings: { MpiDefault: 'pmix' } });
  writeFileSync(join(cluster.home, '.bashrc'), 'echo "12345"; echo "@|1|RUNNING"; export SQUEUE_PARTITION=none\n');
  writeFileSync(
    join(cluster.home, '.bash_profile'),
    'echo Welcome to the site; echo 99 >&2; export SBATCH_ACCOUNT=lab SBATCH_TIMELIMIT=50\n',
  );
});
afterAll(() => (disconnectAll(), cluster.stop()));

describe.concurrent('on a Slurm host', () => {
  test('a job of two groups is staged, runs as a heterogeneous job, and brings back what it wrote', async ({
    expect,
  }) => {
    const bench = newBench();
    bench.write('bin/ocean', '#!/bin/sh\necho "ocean $1 $(cat "my data/it\'s.txt")"; echo 7 >depth.txt\n', 0o755);
    bench.write("jobs/my data/it's.txt", 'salt');
    const groups = [
      { executable: '../bin/ocean', arguments: ['north sea'], processes: 2, gpus_per_process: 1, gpu_type: 'CUDA' },
      { executable: '/bin/sh', arguments: ['-c', 'echo 1 >"$SLIPWAY_RESULTS/a b"'], nodelist: 'aurora2' },
    ];
    bench.write('jobs/job.json', { allocation: 'hetjob', stage: ['my data'], groups });
    const { status, stdout } = await bench.command('run', 'jobs/job.json', '--on', cluster.host, '--json').ended;
    const run = JSON.parse(stdout);
    expect([status, run.state]).toEqual([0, 'completed']);
    expect(bench.read(run, 'job.sh')).toContain('#SBATCH hetjob');
    expect(bench.read(run)).toBe('ocean north sea salt\n'.repeat(2));
    const files = await bench.api.runs.files({ id: run.id });
    expect(files.map(({ path }) => path)).toEqual(['results/a b', 'work/_/depth.txt']);
  });

  test('a solve brings its kit, which is sent once, and the solution comes back to --out', async ({ expect }) => {
    const bench = newBench();
    bench.write('A.mtx', MATRIX);
    const solve = (out: string, ...more: string[]) =>
      bench.command('solve', 'A.mtx', '--out', out, '--on', cluster.host, '--json', ...more).ended;
    for (const { stdout, stderr } of await Promise.all([solve('x.mtx'), solve('y.mtx', '--processes', '2')])) {
      expect(stdout, stderr).toContain('backwardError');
    }
    for (const name of ['x.mtx', 'y.mtx']) expect(readSolution(join(bench.dir, name))).toEqual(MATRIX_SOLUTION);
    // The tests beside this one may be in the middle of their own upload, under a name with a dot.
    const kits = readdirSync(join(cluster.home, '.slipway/kits')).filter((name) => !name.includes('.'));
    expect(kits).toHaveLength(1);
    const labels = [];
    const job = { workload: { kind: 'solve', matrix: join(bench.dir, 'A.mtx') } };
    const again = await bench.api.runs.start(
      { job, host: cluster.host },
      { onEvent: ({ label }) => labels.push(label) },
    );
    expect(labels).toContain('Sending inputs');
    expect(labels).not.toContain('Sending the worker kit');
    await bench.api.runs.follow({ id: again.id });
    expect((await bench.api.runs.list()).map(({ hasPlan }) => hasPlan)).toEqual([true, true, true]);
  });

  test("a swept workload is an array, started by the launcher of the host's slipway.yaml", async ({ expect }) => {
    const bench = newBench();
    for (const name of ['A', 'B']) bench.write(`${name}.mtx`, MATRIX);
    bench.write('workspace/clusters/site/slurm.conf', '');
    bench.write('workspace/clusters/site/slipway.yaml', `host: ${cluster.host}\nlauncher: mpirun\n`);
    const workload = { kind: 'solve', matrix: '{{name}}.mtx', out: 'x.mtx' };
    bench.write('job.json', { sweep: { name: ['A', 'B'] }, groups: [{ workload, processes: 2 }] });
    const { stdout, stderr } = await bench.command('run', 'job.json', '--on', cluster.host, '--json').ended;
    const run = JSON.parse(stdout);
    expect(run.state, stderr).toBe('completed');
    expect(bench.read(run, 'job.sh')).toMatch(/--array=0-1\n[^]*\nmpirun /);
    for (const point of [0, 1])
      expect(readSolution(join(run.dir, `results/point-${point}/x.mtx`))).toEqual(MATRIX_SOLUTION);
    const heard: string[] = [];
    const onEvent = ({ events }) => heard.push(...events.map(({ type, name }) => name ?? type));
    await bench.api.runs.follow({ id: `${run.id}/1` }, { onEvent });
    expect(heard).toContain('solver/report.json');
  });

  test("a solve takes Slurm's options, and its errors name the user's own file", async ({ expect }) => {
    const bench = newBench();
    bench.write('bad.mtx', MATRIX.replace('2 2 2', '2 2 -2'));
    const options = ['--account', 'ocean', '--slurm-partition', 'all', '--sbatch=--comment=first'];
    expect((await bench.command('solve', 'bad.mtx', ...options).ended).status).toBe(2);
    const { stderr } = await bench.command('solve', 'bad.mtx', ...options, '--on', cluster.host).ended;
    expect(stderr).toContain('slipway: bad.mtx is not positive definite');
    const [{ remote }] = await bench.api.runs.list();
    expect(await cluster.run('squeue', '-h', '-t', 'all', '-j', remote!.jobId!, '-o', '%a %P %k')).toBe(
      'ocean all first\n',
    );
  });

  test('a pending run says why it waits, and can be held, released and cancelled', async ({ expect }) => {
    const bench = newBench();
    const { id } = await bench.start(shellJob('true', { name: 'a|b', sbatch: ['--begin=now+1hour'] }));
    expect(await bench.api.runs.hold({ id })).toMatchObject({
      reason: expect.stringContaining('on hold'),
      remote: { held: true },
    });
    const released = await bench.api.runs.release({ id });
    expect([released.state, released.remote?.held]).toEqual(['pending', undefined]);
    await bench.until(released, ({ reason }) => reason?.includes('earliest start time'));
    const queue = await bench.api.hosts.queue({ host: cluster.host });
    expect(queue.find((job) => job.id === released.remote?.jobId)).toMatchObject({ name: 'a|b', state: 'PENDING' });
    expect((await bench.command('queue', cluster.host).ended).stdout).toMatch(/a\|b .*earliest start time/);
    await expect(bench.api.runs.remove({ id })).rejects.toThrow('Cancel it first');
    expect((await bench.api.runs.cancel({ id })).state).toBe('cancelled');
  });

  test('a run that somebody else cancels is told from one that fails', async ({ expect }) => {
    const bench = newBench();
    const [sleeper, failing] = await Promise.all([
      bench.start(shellJob('echo up; sleep 600')),
      bench.start(shellJob('exit 5')),
    ]);
    await bench.until(sleeper, () => bench.read(sleeper));
    await cluster.run('scancel', sleeper.remote!.jobId!);
    expect(await bench.finish(sleeper)).toMatchObject({ state: 'cancelled', reason: 'It was cancelled in Slurm.' });
    expect(await bench.finish(failing)).toMatchObject({ state: 'failed', exitCode: 5 });
  });

  test('a job array has ended when all its tasks have', async ({ expect }) => {
    const bench = newBench();
    const run = await bench.run(shellJob('echo {{n}}; exit {{n}}', { sweep: { n: ['0', '4', '0'] } }));
    expect(run).toMatchObject({ state: 'failed', reason: expect.stringContaining('1 of 3 tasks failed') });
    expect(bench.read(run).trim().split('\n').sort()).toEqual(['0', '0', '4']);
  });

  test("an imported array that changes to its submit folder keeps its files and each task's status", async ({
    expect,
  }) => {
    const bench = newBench();
    const body = 'cd $SLURM_SUBMIT_DIR\ntask=$SLURM_ARRAY_TASK_ID\necho $task >out.$task\n[ $task != 1 ]';
    const { text } = await bench.api.jobs.fromScript({ file: bench.write('a.sh', `#SBATCH -a 1-5:2\n${body}`) });
    const job = { text, baseDir: bench.dir };
    const run = await bench.finish(bench.api.runs.start({ job, host: cluster.host }));
    expect(run).toMatchObject({ state: 'failed', reason: expect.stringContaining('1 of 3 tasks failed') });
    expect(readdirSync(join(run.dir, 'work'))).toEqual(['out.1', 'out.3', 'out.5']);
    await expect(bench.api.runs.start({ job })).rejects.toThrow('--array=1-5:2 needs Slurm');
  });

  test("the profile's SBATCH_ variables fill in only what the job leaves open", async ({ expect }) => {
    const bench = newBench();
    const granted = async (job: object) => {
      const { remote } = await bench.run(shellJob('true', job));
      return cluster.run('squeue', '-h', '-t', 'all', '-j', remote!.jobId!, '-o', '%a %l');
    };
    expect(await Promise.all([{}, { account: 'ocean', time: 7 }].map(granted))).toEqual([
      'lab 50:00\n',
      'ocean 7:00\n',
    ]);
  });

  test('what is missing is named before anything is queued', async ({ expect }) => {
    const bench = newBench();
    const foreign = readFileSync('/bin/true');
    foreign.writeUInt16LE(process.arch === 'arm64' ? 62 : 183, 18);
    bench.write('foreign', foreign, 0o755);
    bench.write(
      'recent',
      Buffer.from(readFileSync('/bin/true', 'latin1').replace('GLIBC_2.34', 'GLIBC_2.99'), 'latin1'),
      0o755,
    );
    const start = (executable: string) => bench.start({ groups: [{ executable }] });
    await expect(start('/opt/absent')).rejects.toThrow('/opt/absent is not there');
    await expect(start('foreign')).rejects.toThrow('write ./foreign');
    await expect(start('~/foreign')).rejects.toThrow('not expanded');
    await expect(start('./foreign')).rejects.toThrow(/foreign is built for \w+, and the host is/);
    await expect(start('./recent')).rejects.toThrow('recent needs GLIBC_2.99');
    const onVectorEngine = { executable: '/bin/true', gpus_per_process: 1, gpu_type: 'VE', process_type: 'MPI' };
    await expect(bench.start({ launcher: 'smpirun', groups: [onVectorEngine] })).rejects.toThrow(
      'smpirun is not on the PATH',
    );
    await expect(bench.start(shellJob('true', { sbatch: ['--reservation=none'] }))).rejects.toThrow(
      /refused.*reservation/,
    );
    expect((await bench.api.runs.list()).map(({ state, remote }) => [state, remote?.jobId])).toEqual(
      Array(6).fill(['failed', undefined]),
    );
  });

  test('links that a job leaves are neither fetched nor followed when it is deleted', async ({ expect }) => {
    const bench = newBench();
    const precious = bench.write('data/precious', 'keep');
    const run = await bench.run(
      shellJob(`cd "$SLIPWAY_RESULTS"; ln -s ${bench.dir}/data link; touch 'new\nline' ./-rf`),
    );
    expect(readdirSync(join(run.dir, 'results')).sort()).toEqual(['-rf', 'new\nline']);
    await bench.api.runs.remove({ id: run.id });
    expect([run.dir, run.remote!.dir, precious].map(existsSync)).toEqual([false, false, true]);
  });

  test('training stops with a checkpoint when cancelled, and resumes from it though the host lost its folder', async ({
    expect,
  }) => {
    const bench = newBench();
    const workload = { kind: 'train', overrides: TINY_TRAINING, steps: 1e6, threads: 1 };
    const run = await bench.api.runs.start({ job: { workload }, host: cluster.host });
    await bench.until(run, ({ progress, endedAt }) => endedAt || (progress?.total === 1e6 && progress.done > 0));
    expect(await bench.api.runs.cancel({ id: run.id })).toMatchObject({ state: 'cancelled', resumable: true });
    rmSync(run.remote!.dir, { recursive: true });
    await bench.api.runs.resume({ id: run.id });
    await bench.until(run, ({ endedAt }) => endedAt || bench.read(run).includes('Resuming'));
    expect(bench.read(run)).toMatch(/Resuming after step [1-9]/);
    expect(await bench.api.runs.cancel({ id: run.id })).toMatchObject({ state: 'cancelled', attempt: 2 });
  });

  test('files that keep an old date, as from cp -p or tar, come back too', async ({ expect }) => {
    const bench = newBench();
    bench.write('input', '');
    const run = await bench.run(shellJob('touch -d 2001-01-01 unpacked', { stage: ['input'] }));
    expect(readdirSync(join(run.dir, 'work'))).toEqual(['unpacked']);
  });

  test('a folder of many small files goes up, and those that the job changed come back', async ({ expect }) => {
    const bench = newBench();
    for (let index = 0; index < 200; index++) bench.write(`data/@${index}`, `${index}\n`);
    const run = await bench.run(shellJob('for file in data/@1??; do echo seen >>$file; done', { stage: ['data'] }));
    expect(await bench.api.runs.files({ id: run.id })).toHaveLength(100);
    expect(bench.read(run, 'work/data/@199')).toBe('199\nseen\n');
  });

  test('the configuration and the nodes are read, and files are replaced only as they were compared', async ({
    expect,
  }) => {
    const { api, dir, write, command } = newBench();
    const { host } = cluster;
    expect((await command('hosts', host).ended).stdout).toMatch(/Scheduler +slurm/);
    const { files, dir: confDir } = await api.hosts.configuration({ host });
    expect([confDir, files['gres.conf']]).toEqual([cluster.confDir, readFileSync(join(confDir, 'gres.conf'), 'utf8')]);
    expect(await api.hosts.nodes({ host })).toContainEqual(expect.objectContaining({ name: 'gpu0', cpusTotal: 32 }));

    const path = write('gres.conf', 'old\n');
    const [changed, added] = await api.hosts.compare({
      host,
      dir,
      files: { 'gres.conf': 'new\n', 'vehca.conf': 'x\n' },
    });
    expect(changed.diff).toContain('-old\n+new');
    const copies = [
      { ...added, text: 'x\n' },
      { ...changed, text: 'new\n' },
    ];
    write('gres.conf', 'edited meanwhile\n');
    await expect(api.hosts.install({ host, dir, files: copies })).rejects.toThrow('changed after it was compared');
    expect(readdirSync(dir)).toEqual(['gres.conf', 'workspace']);
    write('gres.conf', 'old\n');
    const [, { backup }] = await api.hosts.install({ host, dir, files: copies });
    expect([path, backup!].map((file) => readFileSync(file, 'utf8'))).toEqual(['new\n', 'old\n']);
    write('gres.conf', Buffer.from('# caf\xe9\nold\n', 'latin1'));
    const text = '# caf\uFFFD\nnew\n';
    const [latin] = await api.hosts.compare({ host, dir, files: { 'gres.conf': text } });
    await api.hosts.install({ host, dir, files: [{ ...latin, text }] });
    expect(readFileSync(path, 'latin1')).toBe('# caf\xe9\nnew\n');
    await expect(api.hosts.compare({ host, dir, files: { '../x': '' } })).rejects.toThrow('outside');
  });
});

test('a job is placed on a dynamic node, which no file describes', async ({ expect, onTestFinished }) => {
  const [port] = await freePorts(1);
  const site = await startLoopbackCluster({
    nodes: { small: 'CPUs=1 RealMemory=900' },
    settings: { MaxNodeCount: '9', SlurmdPort: `${port}` },
  });
  mkdirSync(join(site.dir, 'spool/late'));
  const hardware = 'CPUs=8 Sockets=2 CoresPerSocket=4 ThreadsPerCore=1 RealMemory=9000 Feature=fast NodeAddr=127.0.0.1';
  const slurmd = new Daemon(['slurmd', '-D', '-Z', '-N', 'late', '--conf', hardware], site.env).start();
  onTestFinished(async () => (await slurmd.stop(), site.stop()));
  await eventually('the node to join', async () => (await site.run('sinfo', '-h', '-t', 'idle', '-o', '%D')) === '2\n');
  const bench = workbench(site.dir, site);
  const run = await bench.run(
    shellJob('echo $SLURMD_NODENAME $OMP_NUM_THREADS', {}, { nodes: 0.5, constraint: 'fast' }),
  );
  expect(bench.read(run)).toBe('late 4\n');
});

import fc from 'fast-check';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { localCluster } from '../../main/cluster/local';
import { coreCount } from '../../main/cluster/model';
import { JobError } from '../../main/jobs/job-error';
import { parseJob } from '../../main/jobs/parse';
import { placeJob } from '../../main/jobs/place';
import { writeScript } from '../../main/jobs/script';
import { TEMPLATES } from '../../main/jobs/templates';
import { scratchFolder, slipway } from '../support/cli';
import { AWKWARD_WORDS, REPORT_RANK, machineOf, mixedCluster, planOf, randomJob, readReports } from '../support/jobs';

const GPU_CLUSTER = resolve('resources/example/clusters/gpu');

function runHere(job: object, machine = machineOf(2), env = {}) {
  const dir = scratchFolder();
  writeFileSync(join(dir, 'job.sh'), writeScript(planOf(job, machine, { scheduler: 'none' }), { directory: dir }));
  const { status, stdout, stderr } = spawnSync('bash', [join(dir, 'job.sh')], { env: { ...process.env, ...env } });
  return { status, output: `${stdout}${stderr}`, reports: readReports(dir) };
}

test.for(['MPI', 'POSIX'])(
  '%s ranks on this machine get their own cores, devices and arguments',
  async (type, { skip }) => {
    skip(coreCount((await localCluster([])).nodes[0]) < 2, 'This machine has one core.');
    const group = { executable: REPORT_RANK, process_type: type, gpus_per_process: 1 };
    const groups = [group, { ...group, arguments: AWKWARD_WORDS }];
    const { status, output, reports } = runHere({ groups }, machineOf(2, 2), { CUDA_VISIBLE_DEVICES: '5,3' });
    expect(status, output).toBe(0);
    expect(reports).toMatchObject([
      { rank: 0, threads: '1', devices: ['5'], args: [] },
      { rank: 1, threads: '1', devices: ['3'], args: AWKWARD_WORDS },
    ]);
    expect(reports[0].cpus).not.toBe(reports[1].cpus);
  },
);

test('any text arrives unchanged', () => {
  const words = fc
    .sample(fc.string({ unit: 'binary-ascii' }), { seed: 5, numRuns: 400 })
    .map((w) => w.replaceAll('\0', ''));
  const groups = [{ executable: REPORT_RANK, arguments: words, processes: 2, process_type: 'MPI' }];
  expect(runHere({ groups }).reports.map(({ args }) => args)).toEqual([words, words]);
});

test('a failed point fails a sweep but does not stop it', () => {
  const groups = [{ executable: REPORT_RANK, arguments: ['{{word}}'], processes: 2 }];
  const { status, reports } = runHere({ sweep: { word: ['fail', 'a b'] }, groups });
  expect([status, ...reports.flatMap(({ args }) => args)]).toEqual([1, 'fail', 'fail', 'a b', 'a b']);
});

test('modules load before the hooks, and the last hook follows the program', () => {
  const setup = ['module() { echo "$@"; }', 'export -f module'];
  const group = { executable: 'echo', arguments: ['run'], pre_exec: ['echo before'], post_exec: ['echo after'] };
  const { output } = runHere({ setup, groups: [{ ...group, modules: ['a b'] }, { executable: 'true' }] });
  expect(output).toBe('load a b\nbefore\nrun\nafter\n');
});

test.concurrent.for([
  ['true', 0],
  ['false', 137],
] as const)(
  'an srun that hangs after its ranks ran %s is stopped',
  { timeout: 120_000 },
  async ([executable, status], { expect }) => {
    const hanging =
      'srun() { for word; do [[ $word != run_* ]] || SLURM_PROCID=0 bash -c "$word"; done; exec sleep 600; }';
    const job = {
      setup: [hanging],
      mpi_plugin: 'pmix',
      groups: ['true', executable].map((one) => ({ executable: one, process_type: 'MPI' })),
    };
    const child = spawn('bash', ['-c', writeScript(planOf(job, mixedCluster('22.05')))], { cwd: tmpdir() });
    expect((await once(child, 'exit'))[0]).toBe(status);
  },
);

test('generated scripts pass shellcheck', () => {
  const dir = scratchFolder();
  const extras = [{}, { sweep: { a: ['$x', 'y z'] } }, { launcher: 'smpirun' }];
  const jobs = [
    ...TEMPLATES.map(({ text }) => parseJob(text, 'template')),
    ...fc.sample(randomJob, { seed: 4, numRuns: 70 }).map((job, index) => {
      const groups = job.groups.map((group, at) => ({
        ...group,
        modules: [['gcc'], ['gcc', 'x y'], []][(index + at) % 3],
      }));
      return parseJob(JSON.stringify({ ...job, groups, ...extras[index % 3] }), 'random');
    }),
  ];
  const files = jobs.flatMap((job, index) => {
    try {
      const plan =
        index % 4 === 3 ? placeJob(job, machineOf(64, 8), { scheduler: 'none' }) : placeJob(job, mixedCluster('22.05'));
      writeFileSync(join(dir, `${index}.sh`), writeScript(plan));
      return [`${index}.sh`];
    } catch (error) {
      if (error instanceof JobError) return [];
      throw error;
    }
  });
  const odd = fc.string({ unit: fc.constantFrom(...`ab $\`'"\\~,=#*{}[]()!<>|&;‘’“é\u00a0–\n`), maxLength: 6 });
  const words = [...AWKWARD_WORDS, '~/x', 'a,b', ...fc.sample(odd, { seed: 1, numRuns: 200 })];
  const environment = Object.fromEntries(words.map((word, index) => [`V${index}`, word]));
  const awkward = { sweep: { a: words }, groups: [{ executable: '~/a b', arguments: words, environment }] };
  writeFileSync(join(dir, 'words.sh'), writeScript(planOf(awkward, mixedCluster())));
  files.push('words.sh');
  expect(files.filter((file) => readFileSync(join(dir, file), 'utf8').includes('shellcheck disable'))).toEqual([]);
  expect(files.length).toBeGreaterThan(25);
  expect(spawnSync('shellcheck', files, { cwd: dir, encoding: 'utf8' })).toMatchObject({ status: 0, stdout: '' });
});

const matrix = (a: number) => `%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n1 1 ${a}\n2 2 ${a}\n`;
const lastNumber = (file: string) => Number(readFileSync(file, 'utf8').trim().split(/\s/).at(-1));

test("a workload's printed script runs by itself", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, "it's.mtx"), matrix(4));
  writeFileSync(join(cwd, 'j.yaml'), `workload: {kind: solve, matrix: "it's.mtx", out: x.mtx}`);
  const { stdout: script } = await slipway(['job', 'script', 'j.yaml'], { cwd });
  expect(spawnSync('bash', ['-c', script], { cwd }).status).toBe(0);
  expect(lastNumber(join(cwd, 'results/x.mtx'))).toBe(0.25);
  const missing = await slipway(['worker', '.', '{"kind":"solve","matrix":"no.mtx"}'], { cwd });
  expect(missing).toMatchObject({ status: 1, stderr: expect.stringContaining('no.mtx') });
});

test('each point of a swept workload has its own results', async () => {
  const cwd = scratchFolder();
  for (const a of [4, 16]) writeFileSync(join(cwd, `A${a}.mtx`), matrix(a));
  const workload = '{kind: solve, matrix: "A{{a}}.mtx", blockSize: {{n}}, out: x.mtx}';
  writeFileSync(join(cwd, 'j.yaml'), `sweep: {a: [4, 16], n: [1]}\nworkload: ${workload}`);
  const { dir, state } = (await slipway(['run', 'j.yaml', '--json'], { cwd })).json();
  expect([state, ...[0, 1].map((point) => lastNumber(join(dir, `results/point-${point}/x.mtx`)))]).toEqual([
    'completed',
    0.25,
    0.0625,
  ]);
  expect(() => parseJob(`sweep: {a: [4], n: [1, -1]}\nworkload: ${workload}`, 'j')).toThrow('j:2: With a=4, n=-1');
});

test('without a cluster, a job that this machine cannot hold gets a script for any Slurm', async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'j.yaml'), '{executable: a, processes: 9000, cores_per_process: 2, mem_per_process: 4G}');
  const { stdout } = await slipway(['job', 'script', 'j.yaml'], { cwd });
  expect(stdout.match(/(?<=^#SBATCH ).*/gm)!.join(' ')).toBe(
    '--job-name=j --ntasks=9000 --cpus-per-task=2 --threads-per-core=1 --mem-per-cpu=2G',
  );
});

test('a job that cannot fit names its line, and exits with 1', async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, 'j.yaml'), 'groups:\n  - executable: a\n    cores_per_rank: 999\n');
  const { status, stdout, stderr } = await slipway(['job', 'script', 'j.yaml', '--cluster', GPU_CLUSTER], { cwd });
  expect([status, stdout]).toEqual([1, '']);
  expect(stderr).toContain('j.yaml:3: Group "a" can never fit');
});

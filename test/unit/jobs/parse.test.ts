import fc from 'fast-check';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseJob, readJob } from '../../../main/jobs/parse';
import { formatTime, parseTime } from '../../../main/jobs/quantities';
import { parseRatio } from '../../../main/jobs/ratio';
import { jobJsonSchema } from '../../../main/jobs/schema';
import { stagedFiles } from '../../../main/jobs/stage';
import { TEMPLATES } from '../../../main/jobs/templates';
import { jobOf } from '../../support/jobs';

const groupOf = (keys: object) => jobOf({ groups: [{ executable: 'a', ...keys }] }).groups[0];

test("the RFC's own listing is a job", () => {
  const listing = `[
    { 'processes' : 6, 'cores_per_process' : 2, 'gpus_per_process' : 1,
      'process_type' : rp.MPI, 'thread_type' : rp.OpenMP, 'gpu_type' : rp.CUDA },
    { 'processes' : 1, 'nodes' : 0.5, 'process_type' : rp.MPI }
  ]`;
  expect(parseJob(listing, 'jobs/rfc.yaml')).toMatchObject({
    name: 'rfc',
    groups: [
      { processes: 6, cores: 2, gpus: { numerator: 1 }, isMpi: true, isOpenMp: true, gpuType: 'CUDA' },
      { processes: 1, share: { numerator: 1, denominator: 2 }, isMpi: true },
    ],
  });
});

test("RADICAL-Pilot's current and old names give the same group", () => {
  const expected = groupOf({
    ...{ processes: 4, cores_per_process: 2, gpus_per_process: 1, mem_per_process: '1G' },
    ...{ process_type: 'MPI', thread_type: 'OpenMP', gpu_type: 'CUDA' },
  });
  const current = { ranks: 4, cores_per_rank: 2, gpus_per_rank: 1, mem_per_rank: 1024, threading_type: 'OpenMP' };
  const old = {
    cpu_processes: 4,
    cpu_threads: 2,
    cpu_process_type: 'MPI',
    cpu_thread_type: 'OpenMP',
    gpu_processes: 1,
  };
  expect(groupOf({ ...current, gpu_type: 'cuda' })).toEqual(expected);
  expect(groupOf({ ...old, gpu_process_type: 'CUDA', mem_per_process: 1024 })).toEqual(expected);
  expect(groupOf({ cores: 8, mpi: true })).toMatchObject({ processes: 8, cores: 1, isMpi: true });
  expect(groupOf({ ranks: 2, use_mpi: false }).isMpi).toBe(false);
  expect(jobOf({ name: 'task', executable: 'a', ranks: 2 })).toMatchObject({
    name: 'task',
    groups: [{ processes: 2 }],
  });
});

test('text that looks like a number arrives as written, and a key without a value is absent', () => {
  const job = parseJob(
    'account: 007\nqos:\ngroups:\n- {executable: a, arguments: [1.10, 1e3, 0x1F, ~, no, True]}',
    'a',
  );
  expect([job.account, job.qos]).toEqual(['007', undefined]);
  expect(job.groups[0].arguments).toEqual(['1.10', '1e3', '0x1F', '~', 'no', 'True']);
});

test('a decimal within 1e-9 of a simple fraction is that fraction', () => {
  const third = { numerator: 1, denominator: 3 };
  expect([1 / 3, 0.3333333333, ' 2 / 6 '].map(parseRatio)).toEqual([third, third, third]);
  expect(parseRatio(0.33)).toEqual({ numerator: 33, denominator: 100 });
  expect(['1/0', '-1', 'half', '', NaN, 1e99].map(parseRatio)).toEqual(Array(6).fill(undefined));
});

test("times are read in Slurm's six forms", () => {
  const times = ['90', '1:30', '1:02:03', '2-3', '2-3:04', '2-3:04:05'].map((text) => formatTime(parseTime(text)!));
  expect(times).toEqual(['01:30:00', '00:01:30', '01:02:03', '2-03:00:00', '2-03:04:00', '2-03:04:05']);
});

test.for([
  ['groups:\n  - executable: a\n    proceses: 2', 'j:3: Unknown key groups[0].proceses. Did you mean "processes"?'],
  ['groups:\n  - executable: a\n\n    nodes: 2', /^j:4: "nodes" is each process's share/],
  ['groups:\n  - ranks: 2\n    processes: 3', /^j:2: .* two names/],
  ['groups:\n  - executable: a\n    gpus_per_rank: 1.5', /^j:3: A rank cannot have 3\/2 devices/],
  ['groups:\n  - processes: 0', /^j:2: .*from 1 to 1,000,000/],
  ['name: "a\\n#SBATCH --x"\ngroups: [{}]', /^j:1: .*line break/],
  ['time: soon\ngroups: [{}]', /^j:1: .*not a time limit/],
  ['groups:\n  - environment:\n      A B: x', /^j:3: .*variable name/],
  ['groups:\n  - workload: {kind: solve, matrx: A}', /Did you mean "matrix"/],
  ['groups: [{processes: 900000}, {processes: 900000}]', /the limit is 1,000,000 ranks/],
  ['groups:\n  - executable: .\\a.out', /^j:2: .*is a Windows path/],
  ['groups:\n  - executable: C:/a.out', /^j:2: .*is a Windows path/],
  ['', /groups is missing/],
] as const)('refuses %j', ([text, message]) => expect(() => parseJob(text, 'j')).toThrow(message));

test("a model that begins with ve is a Vector Engine, unless it is AMD's Vega", () => {
  const { groups } = jobOf({ groups: ['ve2', 'vega20'].map((gres_type) => ({ gres_type })) });
  expect(groups.map(({ gpuType }) => gpuType)).toEqual(['VE', undefined]);
});

test('only relative programs and listed files are staged', () => {
  const groups = ['./a', 'bin/b', '/opt/c', 'hostname', './a'].map((executable) => ({ executable }));
  const pilot = { executable: 'sh', input_staging: ['client:///in.dat > task:///in.dat'] };
  expect(stagedFiles(jobOf({ stage: ['./data/'], groups: [...groups, pilot] }))).toEqual([
    'a',
    'bin/b',
    'data/',
    'in.dat',
  ]);
});

test('any damaged file gives a job or problems with lines', () => {
  const damage = fc.tuple(fc.constantFrom(...TEMPLATES), fc.nat(300), fc.nat(20), fc.string({ unit: 'binary-ascii' }));
  const texts = fc.oneof(
    damage.map(([{ text }, at, length, junk]) => text.slice(0, at) + junk + text.slice(at + length)),
    fc.json(),
    fc
      .dictionary(fc.constantFrom('nodes', 'ranks', 'workload', 'arguments'), fc.jsonValue())
      .map((g) => JSON.stringify([g])),
  );
  fc.assert(
    fc.property(texts, (text) => {
      const { job, problems } = readJob(text, 'j');
      expect(job ? job.groups.length : problems[0].line).toBeGreaterThan(0);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('the published JSON Schema is current', () => {
  const withoutWorkloads = (schema: any) => {
    const copy = JSON.parse(JSON.stringify(schema));
    delete copy.properties.groups.items.properties.workload;
    return copy;
  };
  const published = JSON.parse(readFileSync('docs/job.schema.json', 'utf8'));
  expect(withoutWorkloads(published)).toEqual(withoutWorkloads(jobJsonSchema()));
});

test.for([
  ['groups: [{executable: a, gpus: 2}]', 'Did you mean "gpus_per_process"?'],
  ['groups: [{executable: a, walltime: 2}]', '"time" belongs to the job'],
  ['partition: p\ngroups: [{executable: a}]', '"partition" belongs to each group'],
  ['{workload: {kind: simulate, steps: 1}, processes: 2}', 'A simulation is one process'],
  ['{executable: a, sweep: {a: [1, 2]}, sbatch: [--array=0-9]}', 'A sweep numbers its own array'],
])('%j is refused with what to do', ([text, remedy]) => expect(() => parseJob(text, 'j')).toThrow(remedy));

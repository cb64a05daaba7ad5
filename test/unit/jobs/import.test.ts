import fc from 'fast-check';
import { spawnSync } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { importScript } from '../../../main/jobs/import';
import { countTasks, ownArray } from '../../../main/jobs/own-array';
import { parseJob } from '../../../main/jobs/parse';
import { placeJob } from '../../../main/jobs/place';
import { writeScript } from '../../../main/jobs/script';
import { UserError } from '../../../main/support/errors';
import { mixedCluster, planOf, rfcGroups } from '../../support/jobs';

const imported = (text: string) => parse(importScript(text, 's'));
const SCRIPT = `#!/bin/bash
#SBATCH -J "two words" -t 30 # half an hour
##SBATCH --qos=debug
#SBATCH -N2 --ntasks-per-node 4 -c2 --gres=gpu:a100:2,nic:1 --mem=8G
#SBATCH --mail-type=END -Oo out\\ put

module load gcc/12 openmpi
export MODE='very fast'
srun ./app --case 'north sea'
`;

test('directives become keys, and the others are kept', () => {
  expect(imported(SCRIPT)).toEqual({
    name: 'two words',
    time: '30',
    sbatch: ['--mail-type=END', '--output=out put'],
    groups: [
      {
        ...{ executable: './app', arguments: ['--case', 'north sea'], process_type: 'MPI' },
        ...{ modules: ['gcc/12', 'openmpi'], environment: { MODE: 'very fast' } },
        ...{ processes: 8, processes_per_node: 4, cores_per_process: 2, mem_per_process: '2G' },
        ...{ gpus_per_process: '1/2', gres_type: 'a100', sbatch: ['--overcommit', '--gres=nic:1'] },
      },
    ],
  });
  expect(importScript(SCRIPT, 's')).toContain('##SBATCH --qos=debug');
  expect(importScript(SCRIPT.replaceAll('\n', '\r\n'), 's')).toBe(importScript(SCRIPT, 's'));
});

test('commands that are more than a launch stay as they are, with the directives that come too late', () => {
  const body = 'cd "$SCRATCH"\n#SBATCH -N 9\nsmpirun -vh -np 1 ./exe.vh : -np 32 ./exe.ve\n';
  const header = '#SBATCH --ntasks=1 --mem-per-cpu=4g\n#SBATCH packjob\n#SBATCH -N 2 -c 8 --gpus-per-node=ve1:2\n';
  const script = writeScript(placeJob(parseJob(importScript(header + body, 's'), 's'), mixedCluster()));
  expect(script).toMatch(/--mem=4G\n#SBATCH hetjob\n[^]*--nodes=2\n[^]*--cpus-per-task=8\n[^]*--gpus-per-node=ve1:2\n/);
  expect(script.endsWith(body)).toBe(true);
});

test.for([
  ['-w aurora[0-1]', '--nodes=2 --ntasks=2 --nodelist=aurora[0-1]'],
  ['-w aurora[0-1] -n 4', '--nodes=2 --ntasks=4 --nodelist=aurora[0-1]'],
  ['-w aurora1 -N 2', '--nodelist=aurora1 --nodes=2 --ntasks=2'],
  ['-N 2 --tasks=3 --part=all --depend=afterok:1', '--dependency=afterok:1 --partition=all --nodes=2 --ntasks=6'],
])('%s asks for %s', ([header, options]) => {
  const job = parseJob(importScript(`#SBATCH ${header}\nsrun ./a`, 's'), 's');
  const script = writeScript(placeJob(job, mixedCluster()));
  expect(script.match(/(?<=^#SBATCH )--(node|ntasks=|dep|part).*/gm)!.join(' ')).toBe(options);
});

test('ranks that srun started beside their VEs are still started by it', () => {
  const job = parseJob(importScript('#SBATCH -n 2 --gres=gpu:ve1:2\nsrun ./veo', 's'), 's');
  expect(placeJob(job, mixedCluster())).toMatchObject({ launcher: 'srun', usesNecMpi: false });
});

test('a header that counted hardware threads is told that it now takes more nodes', () => {
  const job = parseJob(importScript('#SBATCH -N 1 -n 24 -x gpu0\nmake -j 24', 's'), 's');
  expect(placeJob(job, mixedCluster()).notes.at(-1)!.message).toContain(
    'With 12 ranks on a node it takes 2 nodes, not 1',
  );
});

test('a variable that is meant for srun stays in front of it', () => {
  const body = 'export SLURM_CPU_BIND=none\nsrun ./a\n';
  expect(imported(`#SBATCH -n 2\n${body}`).script).toBe(body);
});

test('another interpreter takes the place of the shell, and so gets its signals', () => {
  const { script } = imported('#!/bin/bash -l\n#SBATCH --signal=B:USR1@60\necho "$$"');
  const { pid, stdout } = spawnSync('bash', ['-c', `${script}true`], { encoding: 'utf8' });
  expect(stdout.trim().split('\n').at(-1)).toBe(String(pid));
});

test.for([
  ['--array=1-3', 3],
  ['-a 0-15:4%2', 4],
  ['--array 1,3,2-4', 4],
] as const)('%s makes %i tasks', ([option, tasks]) => {
  const job = parseJob(importScript(`#SBATCH ${option}\n./a`, 's'), 's');
  expect(countTasks(ownArray(job)!)).toBe(tasks);
});

test("a script's own srun still starts as many tasks as it did", () => {
  const job = parseJob(importScript('#SBATCH -n 35\nsrun "$APP"', 's'), 's');
  const script = writeScript(placeJob(job, mixedCluster()));
  expect(script.match(/--(nodes|ntasks)\S+/g)).toEqual(['--nodes=3', '--ntasks=35']);
});

test.for([
  ['-N 3 -n 4', 'srun ./a', '--nodes=3 --ntasks=4'],
  ['-N 2-3 --ntasks-per-node=4', 'srun ./a', '--nodes=2-3 --ntasks-per-node=4'],
  ['-N 2', 'srun -n 24 ./a', '--nodes=2'],
  ['--exclusive', './threaded', '--nodes=1 --exclusive'],
  ['--gpus-per-node=a100:4 --ntasks-per-gpu=2', 'srun ./a', '--ntasks-per-gpu=2 --gpus-per-node=a100:4'],
])('%s with "%s" leaves the tasks as open as they were', ([header, body, options]) => {
  const job = parseJob(importScript(`#SBATCH ${header}\n${body}`, 's'), 's');
  const script = writeScript(placeJob(job, mixedCluster()));
  expect(script.match(/(?<=^#SBATCH )--(?!job-name|gres-flags).*/gm)!.join(' ')).toBe(options);
  expect(script.endsWith(`\n${body}\n`)).toBe(true);
});

test.for(['-N 1 -n 7', '-n 40'])('--mem stays the memory of each node with %s', (shape) => {
  const job = parseJob(importScript(`#SBATCH ${shape} --mem=95116\nsrun ./a`, 's'), 's');
  expect(writeScript(placeJob(job, mixedCluster()))).toContain('--mem=95116M\n');
});

test('--exclude carries over to later components until it is emptied', () => {
  const { groups } = imported('#SBATCH -x gpu0\n#SBATCH hetjob\n#SBATCH hetjob\n#SBATCH --exclude=');
  expect(groups.map((group: any) => group.exclude)).toEqual(['gpu0', 'gpu0', undefined]);
});

test('a generated script asks for the same when it is imported and written again', () => {
  const first = writeScript(planOf({ name: `a "b" \\ #c`, time: 5, groups: rfcGroups() }, mixedCluster()));
  const second = writeScript(placeJob(parseJob(importScript(first, 's'), 's'), mixedCluster()));
  expect(second.match(/^#SBATCH.*/gm)).toEqual(first.match(/^#SBATCH.*/gm));
});

test.for([
  ['#!/bin/sh\n#SBATCH -J "open', 's:2: A quote is not closed'],
  ['#!/bin/sh\n#SBATCH -J two words', 's:2: "words" is not an option'],
  ['hello', 'neither a "#!" line'],
])('refuses %j', ([text, message]) => expect(() => importScript(text, 's')).toThrow(message));

test('any damaged script gives a valid job or a message', () => {
  const property = fc.property(
    fc.nat(SCRIPT.length),
    fc.nat(9),
    fc.string({ unit: 'binary-ascii' }),
    (at, cut, junk) => {
      let text;
      try {
        text = importScript(SCRIPT.slice(0, at) + junk + SCRIPT.slice(at + cut), 's');
      } catch (error) {
        expect(error).toBeInstanceOf(UserError);
        return;
      }
      expect(parseJob(text, 's').groups).not.toEqual([]);
    },
  );
  fc.assert(property, { seed: 2, numRuns: 1000 });
});

const data = process.env.SLIPWAY_TEST_DATA;

test("real sites' headers import with every component and unknown option", ({ skip }) => {
  skip(!data, 'SLIPWAY_TEST_DATA is not set');
  const folder = join(data!, 'slurm/directives');
  for (const name of readdirSync(folder)) {
    const text = readFileSync(join(folder, name), 'utf8');
    const written = importScript(text, name);
    expect(parseJob(written, name).groups, name).toHaveLength(text.split(/^#SBATCH (?:het|pack)job/m).length);
    for (const kept of text.match(/(?<=^#SBATCH )--(mail|qpu|nice|export|open-mode)\S*/gm) ?? []) {
      expect(written, name).toContain(kept);
    }
  }
});

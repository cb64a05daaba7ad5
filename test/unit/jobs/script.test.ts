import { expect, test } from 'vitest';
import { writeScript } from '../../../main/jobs/script';
import { clusterOf, machineOf, mixedCluster, planOf, rfcGroups } from '../../support/jobs';

const scriptOf = (...args: Parameters<typeof planOf>) => writeScript(planOf(...args));
const directives = (script: string) => script.match(/(?<=^#SBATCH ).*/gm)!;
const mixed = mixedCluster();

test('what concerns the whole job stands before the first separator, and no node is pinned', () => {
  const job = {
    name: 'a "b" #c',
    time: 90,
    account: 'x',
    dependencies: [12, 'singleton'],
    sbatch: ['--mail-type END'],
  };
  const [first, second] = scriptOf({ ...job, groups: rfcGroups() }, mixed).split('#SBATCH hetjob');
  expect(directives(first).slice(0, 5)).toEqual([
    ...['--job-name="a \\"b\\" #c"', '--time=01:30:00', '--account=x'],
    ...['--dependency=afterok:12,singleton', '--mail-type=END'],
  ]);
  expect(first + second).not.toMatch(/--(nodelist|exclusive|exclude)/);
});

test('once one component states its memory all do, because --mem carries over', () => {
  const [ocean, writer] = rfcGroups();
  const script = scriptOf({ groups: [{ ...ocean, mem_per_process: '20G' }, writer] }, mixed);
  expect(script.match(/--mem\S*/g)).toEqual(['--mem=120G', '--mem=47558M']);
});

test('Slurm 20.11 cannot take "hetjob" in a value', () => {
  const job = { name: 'my-hetjob', groups: rfcGroups() };
  expect(() => scriptOf(job, mixedCluster('20.11'))).toThrow(/20.11 takes any directive/);
  expect(scriptOf(job, mixedCluster('21.08'))).toContain('--job-name=my-hetjob');
});

test('without cons_tres, devices are asked for with --gres', () => {
  const gres = { 'gres.conf': 'Name=gpu File=/dev/nvidia[0-1]' };
  const cluster = clusterOf('SelectType=select/linear\nNodeName=g CPUs=8 Gres=gpu:2', gres);
  expect(directives(scriptOf({ groups: [{ executable: 'a', gpus_per_process: 2 }] }, cluster))).toContain(
    '--gres=gpu:2',
  );
});

test('a sweep is an array, or takes the time of all its points', () => {
  const job = { time: 10, sweep: { a: [1, 2, 3], b: [4, 5] }, sweep_limit: 2 };
  expect(scriptOf({ ...job, groups: rfcGroups().slice(1) }, mixed)).toMatch(/--time=00:10:00\n#SBATCH --array=0-5%2/);
  const looped = scriptOf({ ...job, groups: rfcGroups() }, mixed);
  expect([looped.includes('--time=01:00:00'), looped.includes('--array')]).toEqual([true, false]);
});

test('processes that are not one MPI world need no mpirun on this machine', () => {
  for (const group of [{ process_type: 'MPI' }, { processes: 2 }]) {
    expect(scriptOf({ groups: [{ executable: 'a', ...group }] }, machineOf(2), { scheduler: 'none' })).not.toMatch(
      /mpirun|SBATCH/,
    );
  }
});

test('a group with nothing to run can be placed but not written', () => {
  expect(() => scriptOf({ groups: [{ processes: 2 }] }, mixed)).toThrow('has nothing to run');
});

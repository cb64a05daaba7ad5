import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { coreCount } from '../../../main/cluster/model';
import { JobError } from '../../../main/jobs/job-error';
import { tilesOf } from '../../../main/jobs/picture';
import { satisfies } from '../../../main/jobs/placement/constraint';
import { listRanks } from '../../../main/jobs/ranks';
import { usageOf } from '../../../main/jobs/usage';
import { clusterOf, machineOf, mixedCluster, planOf, randomJob, rfcGroups } from '../../support/jobs';

const mixed = mixedCluster();
const uniform = (nodes: number, cores: number, rest = '') =>
  clusterOf(`NodeName=n[1-${nodes}] Sockets=2 CoresPerSocket=${cores / 2} ThreadsPerCore=2 RealMemory=64000\n${rest}`);
const one = (group: object, job = {}) => ({ ...job, groups: [{ executable: 'a', ...group }] });
const messages = (plan: { notes: { message: string }[] }) => plan.notes.map(({ message }) => message).join('\n');

function refusal(...args: Parameters<typeof planOf>) {
  try {
    planOf(...args);
  } catch (error) {
    if (error instanceof JobError) return error;
    throw error;
  }
  throw new Error('The job was placed.');
}

test.for([
  [12, 4],
  [24, 8],
  [32, 10],
])('12 thirds take 4 nodes of %i cores, with %i threads', ([cores, threads]) => {
  const plan = planOf(one({ processes: 12, nodes: 1 / 3 }), uniform(8, cores));
  expect(usageOf(plan)).toMatchObject({ nodes: 4, cores: 12 * threads });
  expect(listRanks(plan).map(({ env }) => env.OMP_NUM_THREADS)).toEqual(Array(12).fill(String(threads)));
  expect(messages(plan).includes('2 cores of 32 idle')).toBe(cores === 32);
});

test("the RFC's ranks get cores near their GPUs, and the writer half of another node", () => {
  const ranks = listRanks(planOf({ groups: rfcGroups() }, mixed));
  expect(ranks.map(({ node, cores, devices }) => `${node} ${cores} ${devices}`)).toEqual([
    ...['gpu0 0,1 0', 'gpu0 2,3 1', 'gpu0 4,5 2', 'gpu0 6,7 3', 'gpu0 16,17 4', 'gpu0 18,19 5'],
    'aurora0 0,1,2,3,4,5 ',
  ]);
  expect(ranks[5].env).toMatchObject({ CUDA_VISIBLE_DEVICES: '5', OMP_NUM_THREADS: '2' });
  expect(ranks[6].hcas).toEqual(['mlx5_0:1', 'mlx5_1:1']);
});

test('wide ranks skip devices whose cores are used up, and binding is lifted when it cannot hold', () => {
  const plan = planOf(one({ processes: 2, cores_per_process: 16, gpus_per_process: 1 }), mixed);
  expect(listRanks(plan).map(({ devices }) => devices)).toEqual([[0], [4]]);
  expect(planOf(one({ processes: 8, gpus_per_process: 1 }), mixed).components[0].gresBinding).toBe('enforce');
  expect(planOf(one({ cores_per_process: 20, gpus_per_process: 1 }), mixed).components[0].gresBinding).toBe('disable');
});

test('binding is not enforced where the cores near a device lie on several sockets', () => {
  const gres = 'Name=gpu File=/dev/nvidia0 Cores=0-3\nName=gpu File=/dev/nvidia1 Cores=4-7';
  const flat = clusterOf('NodeName=g CPUs=8 Gres=gpu:2', { 'gres.conf': gres }, '22.05');
  const job = one({ processes: 2, cores_per_process: 2, gpus_per_process: 1 });
  expect(planOf(job, flat).components[0].gresBinding).toBeUndefined();
});

test('whole GPUs come before MIG instances, which can still be asked for', () => {
  const cluster = clusterOf('NodeName=m CPUs=32 Gres=gpu:1g.10gb:28\nNodeName=g[1-2] CPUs=32 Gres=gpu:a100:4');
  const modelFor = (group: object) => planOf(one({ gpus_per_process: 1, ...group }), cluster).components[0].gresType;
  expect([{ processes: 8 }, { processes: 9 }, { gres_type: '1g.10gb' }].map(modelFor)).toEqual([
    'a100',
    '1g.10gb',
    '1g.10gb',
  ]);
});

test.for(['RootOnly=YES', 'Hidden=YES', 'ReqResv=YES', 'AllowGroups=staff', 'AllowAccounts=lab'])(
  'a partition with %s is taken only when no open one holds the job',
  (limit) => {
    const partitions = `PartitionName=own Nodes=ALL ${limit}\nPartitionName=open Nodes=n1 AllowGroups=ALL`;
    const partitionFor = (processes: number) =>
      planOf(one({ processes }), uniform(2, 4, partitions)).components[0].partition;
    expect([4, 8].map(partitionFor)).toEqual(['open', 'own']);
  },
);

test('local disk limits the ranks on a node, and is not asked of a site that sets no TmpDisk', () => {
  const job = one({ processes: 4, lfs_per_process: '1G' });
  const withDisk = (size: number) => clusterOf(`NodeName=n[1-4] CPUs=8 TmpDisk=${size}`);
  expect(planOf(job, withDisk(2500)).components).toMatchObject([{ tasks: 2, scratchMiB: 2048 }]);
  expect(refusal(job, withDisk(1000)).remedies).toMatchObject([
    { path: ['groups', 0, 'lfs_per_process'], value: '1000M' },
  ]);
  expect(planOf(job, withDisk(0)).components).toMatchObject([{ tasks: 4, scratchMiB: 0 }]);
  expect(messages(planOf(job, withDisk(0)))).toContain('No node of test has TmpDisk');
});

test('native ranks share a VE, its host cores and its HCA', () => {
  const plan = planOf(one({ processes: 32, gpus_per_process: 0.125, gres_type: 've1', process_type: 'MPI' }), mixed);
  expect(plan).toMatchObject({ launcher: 'smpirun', components: [{ tasks: 1, coresPerTask: 2, devices: 2 }] });
  expect(listRanks(plan)[24]).toMatchObject({ node: 'aurora1', cores: [1], devices: [1], hcas: ['mlx5_1:1'] });
});

test('a share with a device type takes the same share of the devices', () => {
  const ranks = listRanks(planOf(one({ processes: 2, nodes: 0.5, gpu_type: 'CUDA' }), mixed));
  expect(ranks.map(({ devices }) => devices.join())).toEqual(['0,1,2,3', '4,5,6,7']);
});

test('uneven ranks are spread, and the waste is named', () => {
  const plan = planOf(one({ processes: 7, cores_per_process: 4 }), uniform(4, 12));
  expect(plan.segments[0].nodes.map((slots) => slots.length)).toEqual([3, 2, 2]);
  expect(messages(plan)).toContain('8 cores reserved but unused: 7 ranks do not divide over 3 nodes; 9 would');
});

test('a job moves to a partition that has room and time for it', () => {
  const partitions =
    'PartitionName=debug Nodes=n[1-2] Default=YES MaxTime=30\nPartitionName=long Nodes=ALL MaxTime=600';
  const partitionOf = (job: object) => planOf(job, uniform(4, 12, partitions)).components[0].partition;
  expect([one({}), one({ processes: 30 }), one({}, { time: 60 })].map(partitionOf)).toEqual([
    undefined,
    'long',
    'long',
  ]);
  expect(refusal(one({}, { time: '1-0' }), uniform(4, 12, partitions)).message).toContain('allow 10:00:00');
});

test("a site's default memory that would not fit is replaced", () => {
  expect(
    planOf(one({ processes: 12 }), uniform(1, 12, 'DefMemPerCPU=8000\nSelectTypeParameters=CR_Core_Memory')),
  ).toMatchObject({
    components: [{ memoryMiB: 64000 }],
  });
});

describe('a job that backfill could never start', () => {
  const groups = [{ cores_per_process: 6 }, { processes: 18 }];

  test('shares nodes instead', () => {
    const plan = planOf({ groups }, uniform(2, 12));
    expect([plan.allocation, usageOf(plan).cores]).toEqual(['shared', 24]);
    expect(messages(plan)).toContain('backfill wants distinct nodes');
  });

  test('is refused with that offer when it insists, or mixes host and VE ranks', () => {
    const hybrid = [
      { process_type: 'MPI', constraint: 've' },
      { processes: 2, gpu_type: 'VE', process_type: 'MPI' },
    ];
    const aurora = clusterOf('NodeName=a[0-1] CPUs=12 Gres=gpu:ve1:1 Features=ve', {
      'gres.conf': 'Name=gpu Type=ve1 File=/dev/veslot0',
    });
    for (const error of [
      refusal({ groups, allocation: 'hetjob' }, uniform(2, 12)),
      refusal({ groups: hybrid }, aurora),
    ]) {
      expect(error.message).toContain('wait for ever');
      expect(error.remedies).toMatchObject([{ path: ['allocation'], value: 'shared' }]);
    }
  });

  test('takes steps where there is no backfill', () => {
    expect(planOf({ groups }, uniform(3, 12, 'SchedulerType=sched/builtin')).allocation).toBe('steps');
  });

  test('is steered by feature when its first component could take what the second needs', () => {
    const needsAll = (gpuType: string, processes: number) => [{}, { processes, gpu_type: gpuType }];
    expect(planOf({ groups: needsAll('VE', 6) }, mixed).components[0].steering).toEqual({ feature: 'ib' });
    expect(planOf({ groups: needsAll('VE', 4) }, mixed).components[0].steering).toBeUndefined();
  });

  test('names no node unasked', () => {
    const groups = [{}, { gpu_type: 'CUDA' }];
    const [cpu, gpu] = ['NodeName=c[0-1] CPUs=8', 'NodeName=a CPUs=8 Gres=gpu:1'];
    const withNodes = (...lines: string[]) =>
      clusterOf(lines.join('\n'), { 'gres.conf': 'NodeName=a Name=gpu File=/dev/nvidia0' });
    expect(planOf({ groups }, mixed).components.map(({ steering }) => steering)).toEqual([undefined, undefined]);
    expect(planOf({ groups }, withNodes(`${gpu} Weight=9`, cpu)).allocation).toBe('hetjob');
    expect(planOf({ groups }, withNodes(gpu, cpu)).allocation).toBe('shared');
    expect(() => planOf({ allocation: 'hetjob', groups }, withNodes(gpu, cpu))).toThrow(/wait for ever.*"exclude: a"/);
    expect(planOf({ groups: [{ exclude: 'a' }, groups[1]] }, withNodes(gpu, cpu)).allocation).toBe('hetjob');
    expect(() => planOf({ groups: [{ exclude: 'h' }] }, withNodes(gpu, cpu))).toThrow('has no node "h"');
  });
});

test.for([
  [{ cores_per_process: 33 }, 'a rank needs 33 cores, and the largest node has 32', 32],
  [{ gpus_per_process: 9 }, 'no node has more than 8', 8],
  [{ mem_per_process: '1T' }, 'no node gives more than 250 GiB', '250G'],
  [{ processes: 69 }, 'at most 68 fit', 68],
  [{ processes: 9, gpu_type: 'CUDA' }, 'at most 8 fit', 8],
  [{ nodes: '1/64' }, 'under one core', '1/32'],
  [{ gpu_type: 'ROCm' }, 'the devices there are: VE ve1, GPU a100', undefined],
  [{ partition: 'al' }, 'Did you mean "all"?', undefined],
  [{ constraint: 'ib&fast' }, 'The features there are: ib, fat', undefined],
  [{ nodelist: 'gpu[1-0]' }, 'runs backwards', undefined],
] as const)('says why %j can never fit, and its remedy works', ([group, message, value]) => {
  const error = refusal(one(group), mixed);
  expect(error.message).toContain(message);
  expect(error.remedies[0]?.value).toBe(value);
  if (value) expect(planOf(one({ ...group, [error.path[2]]: value }), mixed).segments).not.toEqual([]);
});

test('this machine refuses too many ranks unless they may share cores', () => {
  const job = one({ processes: 5, partition: 'elsewhere' });
  expect(refusal(job, machineOf(2), { scheduler: 'none' }).message).toContain('oversubscribe: true');
  const plan = planOf({ ...job, oversubscribe: true }, machineOf(2), { scheduler: 'none' });
  expect(listRanks(plan).flatMap(({ cores }) => cores)).toEqual([0, 1, 0, 1, 0]);
  const crowded = (group: object) => one(group, { oversubscribe: true });
  expect(listRanks(planOf(crowded({ nodes: 0.5 }), machineOf(1), { scheduler: 'none' }))[0].cores).toEqual([0]);
  expect(refusal(crowded({ processes: 5000 }), machineOf(2), { scheduler: 'none' }).message).toContain('at most 128');
});

test('built-in workloads share the cores of this machine unless told not to', () => {
  const job = { groups: [{ workload: { kind: 'train' }, processes: 3 }] };
  const plan = planOf(job, machineOf(2), { scheduler: 'none' });
  expect(listRanks(plan).flatMap(({ cores }) => cores)).toEqual([0, 1, 0]);
  expect(refusal({ ...job, oversubscribe: false }, machineOf(2), { scheduler: 'none' }).message).toContain('at most 2');
});

test('constraints are read from left to right', () => {
  const results = ['a&b', 'a|c&d', 'c&d|a', 'a&(c|b)', '[c*1&a*2]', 'a&', '(a', 'a b'].map((text) =>
    satisfies(text, ['a', 'b']),
  );
  expect(results).toEqual([true, false, true, true, true, undefined, undefined, undefined]);
});

test('100,000 ranks are drawn as one node', () => {
  const tiles = tilesOf(planOf(one({ processes: 100_000 }), uniform(2000, 100)));
  expect(tiles).toMatchObject([{ nodes: 'n[1-1000]', count: 1000, ranks: { length: 100 } }]);
});

test('any job is refused with a reason, or gives each rank cores and devices of its own', () => {
  let placed = 0;
  const property = fc.property(randomJob, (file) => {
    let plan;
    try {
      plan = planOf(file, mixed);
    } catch (error) {
      expect(error).toBeInstanceOf(JobError);
      return;
    }
    placed++;
    const ranks = listRanks(plan);
    expect(ranks.map(({ group }) => group)).toEqual(
      file.groups.flatMap(({ processes }, i) => Array(processes).fill(i)),
    );
    expect(ranks.map(({ rank }) => rank)).toEqual([...ranks.keys()]);
    const cores = ranks.flatMap(({ node, cores }) => cores.map((core) => `${node} ${core}`));
    expect(new Set(cores).size).toBe(cores.length);
    const deviceLoads = new Map<string, number>();
    for (const { node: name, group, cores, devices } of ranks) {
      const node = mixed.nodes.find((other) => other.name === name)!;
      const { share, cores: asked, gpus, processesPerNode = Infinity } = plan.job.groups[group];
      const part = typeof gpus === 'object' ? gpus.numerator / gpus.denominator : 0;
      expect(cores).toHaveLength(asked ?? Math.floor((coreCount(node) * share!.numerator) / share!.denominator));
      expect(devices).toHaveLength(Math.ceil(part));
      expect(ranks.filter((other) => other.node === name && other.group === group).length).toBeLessThanOrEqual(
        processesPerNode,
      );
      for (const id of devices)
        deviceLoads.set(`${name} ${id}`, (deviceLoads.get(`${name} ${id}`) ?? 0) + Math.min(part, 1));
    }
    expect(Math.max(0, ...deviceLoads.values())).toBeLessThanOrEqual(1 + 1e-9);
  });
  fc.assert(property, { seed: 3, numRuns: 600 });
  expect(placed).toBeGreaterThan(200);
});

test('under Slurm, a workload that computes with CUDA gets a GPU', () => {
  const groups = [{ workload: { kind: 'solve', matrix: 'A.mtx', device: 'cuda' }, processes: 2 }];
  expect(planOf({ groups }, mixed).components).toMatchObject([{ devices: 2, gresType: 'a100' }]);
});

test.for<[object, string]>([
  [{ executable: 'a', environment: { PATH: '/opt:$PATH' } }, '$PATH is not expanded'],
  [{ executable: './a --fast' }, 'one file name'],
  [{ executable: 'a', arguments: ['{{sed}}'] }, 'Did you mean "seed"?'],
  [{ workload: { kind: 'solve', matrix: 'A.mtx', threads: 8 } }, '8 threads share 1 core'],
])('warns of the slip in %j', ([group, warning]) => {
  expect(planOf({ sweep: { seed: [1] }, groups: [group] }, mixed).notes[0].message).toContain(warning);
});

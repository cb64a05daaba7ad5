import fc from 'fast-check';
import { readFileSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { clusterFromTexts } from '../../main/cluster/analyse';
import { machineCluster } from '../../main/cluster/machine';
import { parseJob } from '../../main/jobs/parse';
import { placeJob, type PlaceOptions } from '../../main/jobs/place';
import type { Cluster } from '../../main/cluster/model';

export const REPORT_RANK = resolve('test/support/jobs/report-rank');

export const AWKWARD_WORDS = ['north sea', ':', `it's "x"`, '$(touch injected)', '`id`', '# no', '*', '', '-n', 'a\\b'];
AWKWARD_WORDS.push('two\r\n#PBS -N lines', '~', 'é ☃', '{{unknown}}', '!x;&|', 'tail\\');

export function clusterOf(slurmConf: string, files = {}, release = '24.11') {
  const head = 'ClusterName=test\nSlurmctldHost=head\nSelectType=select/cons_tres\nGresTypes=gpu\n';
  const partition = slurmConf.includes('PartitionName') ? '' : '\nPartitionName=all Nodes=ALL Default=YES';
  return clusterFromTexts({ 'slurm.conf': `${head}${slurmConf}${partition}\n`, ...files }, { release });
}

/** Three Vector Engine nodes and a GPU node, whose devices are near some of the cores. */
export const mixedCluster = (release?: string) =>
  clusterOf(
    `NodeName=aurora[0-2] Gres=gpu:ve1:2 Sockets=1 CoresPerSocket=12 ThreadsPerCore=2 RealMemory=95116
     NodeName=gpu0 Gres=gpu:a100:8 Sockets=2 CoresPerSocket=16 RealMemory=256000 Features=ib,fat`,
    {
      'gres.conf': `NodeName=aurora[0-2] Name=gpu Type=ve1 File=/dev/veslot[0-1]
        NodeName=gpu0 Name=gpu Type=a100 File=/dev/nvidia[0-3] Cores=0-15
        NodeName=gpu0 Name=gpu Type=a100 File=/dev/nvidia[4-7] Cores=16-31`,
      'vehca.conf': '0 => mlx5_0:1\n1 => mlx5_1:1\nCPU => mlx5_0:1,mlx5_1:1\n',
    },
    release,
  );

export const machineOf = (cores: number, gpus = 0) =>
  machineCluster({
    ...{ name: 'laptop', sockets: 1, coresPerSocket: cores, threadsPerCore: 1, memoryMiB: 8192 },
    gpus: Array(gpus).fill({ name: 'RTX' }),
  });

export const jobOf = (file: object) => parseJob(JSON.stringify(file), 'test.json');

export const planOf = (file: object, cluster: Cluster, options?: PlaceOptions) =>
  placeJob(jobOf(file), cluster, options);

export const rfcGroups = (executable = './program') => [
  {
    ...{ name: 'ocean', executable, arguments: ['ocean'], processes: 6, cores_per_process: 2, gpus_per_process: 1 },
    ...{ process_type: 'MPI', thread_type: 'OpenMP', gpu_type: 'CUDA' },
  },
  { name: 'writer', executable, arguments: ['writer'], processes: 1, nodes: 0.5, process_type: 'MPI' },
];

const often = <T>(value: fc.Arbitrary<T>) => fc.option(value, { nil: undefined, freq: 4 });
const rarely = <T>(value: fc.Arbitrary<T>) => fc.oneof({ arbitrary: fc.constant(undefined), weight: 3 }, value);

const randomGroup = fc
  .tuple(
    fc.record({
      executable: fc.constant(REPORT_RANK),
      arguments: fc.array(fc.constantFrom(...AWKWARD_WORDS), { maxLength: 4 }),
      environment: fc.record({ NOTE: fc.constantFrom(...AWKWARD_WORDS) }),
      processes: fc.integer({ min: 1, max: 9 }),
      processes_per_node: rarely(fc.integer({ min: 1, max: 4 })),
      process_type: often(fc.constant('MPI')),
      mem_per_process: rarely(fc.constantFrom('300M', '2G', '30G')),
    }),
    fc.oneof(
      fc.record({ cores_per_process: fc.integer({ min: 1, max: 6 }) }),
      fc.record({ nodes: fc.constantFrom('1/3', 0.5, 0.25, '1/5', 1) }),
    ),
    fc.oneof(
      fc.constant({}),
      fc.record({ gpus_per_process: fc.constantFrom(1, 2, '1/3', 0.5), gpu_type: fc.constant('CUDA') }),
      fc.record({
        gpus_per_process: fc.constantFrom(1, '1/4'),
        gpu_type: fc.constant('VE'),
        ve_mode: fc.constant('offload'),
      }),
    ),
  )
  .map((parts) => Object.assign({}, ...parts));

/** Jobs of a size that the mixed cluster often holds. */
export const randomJob = fc.record({
  name: fc.constantFrom('plain', `a "b" 'c' #d \\e $(f) :`, ': x'),
  allocation: rarely(fc.constantFrom('hetjob', 'steps', 'shared')),
  launcher: rarely(fc.constantFrom('srun', 'mpirun')),
  groups: fc.array(randomGroup, { minLength: 1, maxLength: 3 }),
});

/** What the ranks of a job wrote in `dir`, in order. */
export function readReports(dir: string) {
  const reports = readdirSync(dir)
    .filter((name) => name.startsWith('report.'))
    .map((name) => {
      const [rank, group, node, threads, devices, cpus, note, point, ...args] = readFileSync(join(dir, name), 'utf8')
        .split('\0')
        .slice(0, -1);
      const ids = devices.split(',').filter(Boolean);
      return { rank: Number(rank), group, node, threads, devices: ids, cpus, note, point: Number(point), args };
    });
  return reports.sort((a, b) => a.point - b.point || a.rank - b.rank);
}

/** Each value replaced by its order of first appearance, so that two lists are equal up to renaming. */
export function renamed(lists: string[][]) {
  const numbers = new Map<string, number>();
  return lists.map((list) => list.map((value) => numbers.get(value) ?? numbers.set(value, numbers.size).get(value)));
}

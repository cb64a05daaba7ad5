import { clusterFromTexts } from '../../main/cluster/analyse';
import { parseJob } from '../../main/jobs/parse';
import { placeJob } from '../../main/jobs/place';
import { listRanks } from '../../main/jobs/ranks';
import { writeScript } from '../../main/jobs/script';

const BUDGET_MILLISECONDS_PER_RANK = 500 / 100_000;

const cluster = clusterFromTexts({
  'slurm.conf': `ClusterName=large
SlurmctldHost=head
GresTypes=gpu
NodeName=cpu[1-16000] Sockets=2 CoresPerSocket=32 ThreadsPerCore=2 RealMemory=256000
NodeName=gpu[1-4000] Sockets=2 CoresPerSocket=32 Gres=gpu:h100:8 RealMemory=512000
PartitionName=all Nodes=ALL Default=YES
`,
  'gres.conf': 'NodeName=gpu[1-4000] Name=gpu Type=h100 File=/dev/nvidia[0-7]\n',
});

const group = (processes: number, keys = {}) => ({ executable: './a', process_type: 'MPI', processes, ...keys });
const mixed = [
  group(30_000, { gpus_per_process: 1, cores_per_process: 4 }),
  group(69_001),
  group(999, { nodes: '1/3' }),
];
const many = Array.from({ length: 128 }, (_, index) => group(782, { cores_per_process: 1 + (index % 5) }));
const CASES = {
  'One group': { groups: [group(100_000)] },
  'Three groups, a component each': { groups: mixed },
  'Three groups on shared nodes': { allocation: 'shared', groups: mixed },
  '128 groups': { groups: many },
  '128 groups on shared nodes': { allocation: 'shared', groups: many },
  'One group, ten times the size': { groups: [group(1_000_000)] },
};

function timed<T>(work: () => T): [T, number] {
  const runs = Array.from({ length: 3 }, () => {
    const start = performance.now();
    return [work(), performance.now() - start] as [T, number];
  });
  return runs.sort((a, b) => a[1] - b[1])[1];
}

console.log(
  '| Job on 20,000 nodes | Ranks | Place and list, ms | Budget, ms | Script, ms |\n| --- | --- | --- | --- | --- |',
);
for (const [name, file] of Object.entries(CASES)) {
  const job = parseJob(JSON.stringify(file), name);
  const [{ plan, ranks }, placing] = timed(() => {
    const plan = placeJob(job, cluster);
    return { plan, ranks: listRanks(plan).length };
  });
  const [, writing] = timed(() => writeScript(plan));
  const figures = [ranks, placing, ranks * BUDGET_MILLISECONDS_PER_RANK, writing];
  console.log(`| ${name} | ${figures.map((figure) => Math.round(figure).toLocaleString('en-US')).join(' | ')} |`);
}

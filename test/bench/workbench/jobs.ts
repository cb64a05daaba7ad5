import { dirname } from 'node:path';
import { type Bench, count, medianOf, row } from './bench';

const SUMMARY = '[aria-label=Placement]';

const group = (processes: number, keys = {}) => ({ executable: './a', process_type: 'MPI', processes, ...keys });

/** A cluster whose name comes first, so that the window places jobs on it. A fifth of its nodes have GPUs. */
function writeCluster(bench: Bench, nodes: number) {
  const gpus = `NodeName=gpu[1-${nodes / 5}]`;
  bench.write('clusters/a/gres.conf', `${gpus} Name=gpu Type=h100 File=/dev/nvidia[0-7]\n`);
  const lines = [
    ...['ClusterName=a', 'SlurmctldHost=head', 'GresTypes=gpu'],
    `NodeName=cpu[1-${0.8 * nodes}] Sockets=2 CoresPerSocket=32 ThreadsPerCore=2 RealMemory=256000`,
    `${gpus} Sockets=2 CoresPerSocket=32 Gres=gpu:h100:8 RealMemory=512000`,
    'PartitionName=all Nodes=ALL Default=YES',
  ];
  return dirname(bench.write('clusters/a/slurm.conf', `${lines.join('\n')}\n`));
}

export async function script(bench: Bench, scale: number) {
  const cluster = writeCluster(bench, 20 * scale);
  const groups = Array.from({ length: 2 * scale }, (_, i) => group(64, { cores_per_process: 1 + (i % 2) }));
  const job = bench.write('jobs/small.json', JSON.stringify({ name: 'job', groups }));
  const command = await bench.command(9, 'job', 'script', job, '--cluster', cluster);
  const typed = await bench.inWindow(async ({ page, choose, shows, time }) => {
    await choose('small');
    await shows(SUMMARY, `${count(128 * scale)} ranks`);
    let name = 'job';
    await page.getByLabel('Job name').press('End');
    return medianOf(9, () => time(() => page.keyboard.press('x'), '[aria-label=Script]', `=${(name += 'x')}`));
  });
  row(
    '`job script`; an edit to its script',
    `${groups.length} groups, ${20 * scale} nodes`,
    300 * scale,
    command,
    typed,
  );
}

export async function place(bench: Bench, scale: number) {
  const cluster = writeCluster(bench, 20_000);
  const ranks = 100_000 * scale;
  const groups = [group(30_000, { gpus_per_process: 1, cores_per_process: 4 }), group(ranks - 30_000)];
  const job = bench.write('jobs/large.json', JSON.stringify({ groups }));
  const command = await bench.command(3, 'job', 'plan', job, '--cluster', cluster);
  const json = await bench.command(1, 'job', 'plan', job, '--cluster', cluster, '--json');
  const window = await bench.inWindow(async ({ page, choose, time }) => [
    await time(() => choose('large'), SUMMARY, `${count(ranks)} ranks`),
    await time(() => page.getByRole('tab', { name: 'Ranks' }).click(), '[role=grid]', 'gpu1'),
  ]);
  row('Place ranks', count(ranks), 500 * scale, command, window?.[0]);
  row('List them (`--json`)', count(ranks), 500 * scale, json, window?.[1]);
}

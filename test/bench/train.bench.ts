// The training step beside tuned PyTorch, then the time from the command to its first step.
// Arguments: [DEVICE [PRECISION:ROWS:LEVEL:HIDDEN:LAYERS[:PARTITIONS] …]].
// The peer runs if $PYTHON (default python3) has PyTorch and safetensors, but not beside Vulkan, which it lacks.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openDevice } from '../../main/compute/devices';
import { formatBytes, formatDuration } from '../../main/support/units';
import { benchTraining } from '../../main/workloads/graphcast/bench';
import { settings } from '../../main/workloads/graphcast/settings';
import { buildGraphs } from '../../main/workloads/partition/build-graphs';
import { writeGraphs } from '../../main/workloads/partition/graph-file';
import { assignOwners } from '../../main/workloads/partition/owners';

const CASES = {
  cuda: [
    'bfloat16:256:6:128:16',
    'tf32:256:6:128:16',
    ...[32, 64, 96].map((hidden) => `bfloat16:256:6:${hidden}:16`),
    'bfloat16:256:6:128:16:4',
    'bfloat16:128:5:128:16',
    'tf32:720:6:128:16',
    ...['tf32', 'bfloat16'].map((precision) => `${precision}:256:6:256:16`),
  ],
  cpu: [
    ...[64, 32, 96, 128, 256].map((hidden) => `float32:64:4:${hidden}:6`),
    'float32:64:4:64:6:4',
    'float32:90:5:64:4',
  ],
  vulkan: ['float32:256:6:128:16'],
  software: ['float32:64:4:64:6'],
};

const [choice = 'auto', ...asked] = process.argv.slice(2);
const device = await openDevice(choice as 'auto');
const { kind, name, software } = device.info;
device.close();
const folder = mkdtempSync(join(tmpdir(), 'slipway-bench-'));

function parse(description: string) {
  const [precision, ...sizes] = description.split(':');
  const [height, level, hidden, layers, partitions = 1] = sizes.map(Number);
  const overrides = [
    `data.angular_resolution=${180 / height}`,
    `data.mesh_level=${level}`,
    `model.hidden_dim=${hidden}`,
    `model.processor_layers=${layers}`,
  ];
  return { precision, height, level, hidden, layers, partitions, overrides };
}

async function timePeer({ precision, height, level, hidden, layers }: ReturnType<typeof parse>) {
  const graphs = buildGraphs({ height, width: 2 * height, level });
  const file = join(folder, 'graph.safetensors');
  await writeGraphs(file, graphs, assignOwners(graphs, 1, 'id'));
  const options = `--hidden ${hidden} --layers ${layers} --dtype ${precision === 'bfloat16' ? precision : 'float32'}`;
  const where = kind === 'cuda' ? ['--device', 'cuda', '--compile'] : [];
  const command = ['test/bench/peers/graphcast_torch.py', file, ...options.split(' '), ...where];
  const { status, stdout, stderr } = spawnSync(process.env.PYTHON ?? 'python3', command, { encoding: 'utf8' });
  if (status) console.error(`The peer failed: ${stderr.trim().split('\n').at(-1)}`);
  return status === 0 ? (JSON.parse(stdout) as { stepMs: number; peakBytes: number | null }) : undefined;
}

const printRow = (...cells: (string | number)[]) => console.log(`| ${cells.join(' | ')} |`);

try {
  const cases = (asked.length > 0 ? asked : CASES[software ? 'software' : (kind as keyof typeof CASES)]).map(parse);
  const columns = ['Grid, level', 'Hidden × layers', 'Parts', 'Precision', 'Step (ms)', 'PyTorch (ms)', 'Ratio'];
  columns.push('Memory', 'PyTorch memory', 'Sample (ms)', 'Slowest operations, one by one (ms)');
  console.log(`${name}\n`);
  printRow(...columns);
  printRow(...columns.map(() => '---'));
  for (const each of cases) {
    const { precision, height, level, hidden, layers, partitions, overrides } = each;
    const ours = await benchTraining(settings.parse({ kind: 'train', device: kind, precision, partitions, overrides }));
    const peer = kind === 'vulkan' ? undefined : await timePeer(each);
    const slowest = ours.operations.slice(0, 4).map(({ operation, ms }) => `${operation} ${ms.toFixed(1)}`);
    printRow(
      `${height}x${2 * height}, ${level}`,
      `${hidden} × ${layers}`,
      partitions,
      precision,
      ours.stepMs.toFixed(1),
      peer?.stepMs.toFixed(1) ?? 'not available',
      peer ? `${(peer.stepMs / ours.stepMs).toFixed(1)}×` : '',
      formatBytes(ours.peakBytes),
      peer?.peakBytes ? formatBytes(peer.peakBytes) : '',
      ours.sampleMs.toFixed(1),
      slowest.join(', '),
    );
  }

  const [{ precision, overrides }] = cases;
  const command = ['train', ...overrides, '--steps', '1', '--device', kind, '--precision', precision];
  const start = performance.now();
  const { status } = spawnSync(process.execPath, ['bin/slipway.js', ...command, '--workspace', folder]);
  const duration = status === 0 ? formatDuration(performance.now() - start) : 'not available';
  console.log(`\nA whole \`slipway train --steps 1\` of the first case: ${duration}`);
} finally {
  rmSync(folder, { recursive: true });
}

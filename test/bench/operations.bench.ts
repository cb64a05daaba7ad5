// Basic operations on one device. Products stand beside PyTorch's if $PYTHON (default python3) has it.
// Arguments: [DEVICE].
import { spawnSync } from 'node:child_process';
import { openDevice } from '../../main/compute/devices';
import type { DType, Precision } from '../../main/compute/dtype';
import { Graph } from '../../main/compute/graph';
import { median } from '../../main/compute/milliseconds';
import { persistent, type Tensor } from '../../main/compute/tensor';
import { formatDuration } from '../../main/support/units';

const device = await openDevice(process.argv[2] as 'auto' | undefined);
const cuda = device.info.kind === 'cuda';
const gpu = device.info.kind !== 'cpu' && !device.info.software;
const [side, rows] = gpu ? [4096, 327_660] : [1024, 20_460];

function time(
  build: (graph: Graph, tensor: (shape: number[], dtype?: DType) => Tensor) => unknown,
  precision?: Precision,
) {
  const [graph, setUp] = [new Graph(precision), new Graph()];
  const filled = (shape: number[], dtype: DType = 'float32') => setUp.fill(persistent('x', dtype, shape), 0.5);
  build(graph, filled);
  const programs = [setUp, graph].map((each) => device.compile(each));
  programs[0].run();
  const ms = median(programs[1].time(15));
  for (const program of programs) program.dispose();
  for (const { outputs } of setUp.nodes) device.release(outputs[0]);
  return ms;
}

const precisions: Precision[] = cuda ? ['float64', 'float32', 'tf32', 'bfloat16'] : ['float64', 'float32'];
const products = precisions.flatMap((precision) =>
  [
    [side, side, side],
    [rows, 128, 128],
    [128, 128, rows],
  ].map((sizes) => ({ precision, sizes })),
);
const peerArguments = [
  gpu ? 'cuda' : 'cpu',
  ...products.map(({ precision, sizes }) => [precision, ...sizes].join(':')),
];
const peer = spawnSync(process.env.PYTHON ?? 'python3', ['test/bench/peers/operations_torch.py', ...peerArguments]);
const peerMs = peer.status === 0 ? `${peer.stdout}`.trim().split('\n').map(Number) : [];

console.log(`${device.info.name}\n\n| Operation | Time | Rate | PyTorch |\n| --- | --- | --- | --- |`);
products.forEach(({ precision, sizes: [m, n, k] }, index) => {
  const dtype = precision === 'tf32' ? 'float32' : precision;
  const ms = time((graph, tensor) => graph.matmul(tensor([m, k], dtype), tensor([k, n], dtype)), precision);
  const rate = Math.round((2 * m * n * k) / ms / 1e6);
  const beside = peerMs[index] ? formatDuration(peerMs[index]) : 'not run';
  console.log(`| matmul ${precision} ${m} × ${n} × ${k} | ${formatDuration(ms)} | ${rate} GFLOP/s | ${beside} |`);
});

const indices = persistent(
  'indices',
  'int32',
  [rows],
  Array.from({ length: rows }, (_, i) => (i * 7919) % rows),
);
const offsets = persistent(
  'offsets',
  'int32',
  [rows / 6 + 1],
  Array.from({ length: rows / 6 + 1 }, (_, i) => 6 * i),
);
const STREAMS: [name: string, passes: number, build: (graph: Graph, x: typeof indices) => unknown][] = [
  ['add a row', 2, (graph, x) => graph.add(x, x.select(0, 0))],
  ['silu', 2, (graph, x) => graph.map('silu', [x])],
  ['transposed copy', 2, (graph, x) => graph.copy(x.transpose())],
  ['sum of each row', 1, (graph, x) => graph.sum(x, [1])],
  ['sum of each column', 1, (graph, x) => graph.sum(x, [0])],
  ['gather', 2, (graph, x) => graph.gather(x, indices)],
  ['segmentSum', 7 / 6, (graph, x) => graph.segmentSum(x, offsets, { order: indices })],
  ['rfft', 2, (graph, x) => graph.rfft(x.reshape([-1, 512]))],
];
for (const [name, passes, build] of STREAMS) {
  const ms = time((graph, tensor) => build(graph, tensor([rows, 128])));
  const rate = Math.round((passes * rows * 512) / ms / 1e6);
  console.log(`| ${name}, float32 ${rows} × 128 | ${formatDuration(ms)} | ${rate} GB/s | |`);
}
device.close();

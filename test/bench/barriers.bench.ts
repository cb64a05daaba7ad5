// Barriers and time under the conservative and the levelled policy. Arguments: [DEVICE].
import type { DeviceKind } from '../../main/compute/device';
import { defaultThreads, openDevice } from '../../main/compute/devices';
import { Graph } from '../../main/compute/graph';
import { median } from '../../main/compute/milliseconds';
import { NativeDevice } from '../../main/compute/native/device';
import type { PlanOptions } from '../../main/compute/planner/plan';
import { persistent } from '../../main/compute/tensor';
import { formatDuration } from '../../main/support/units';
import { loadConfig } from '../../main/workloads/graphcast/config';
import { Model } from '../../main/workloads/graphcast/model';
import { prepare } from '../../main/workloads/graphcast/problem';
import { settings } from '../../main/workloads/graphcast/settings';
import { Trainer } from '../../main/workloads/graphcast/trainer';
import { BlockSolver } from '../../main/workloads/solver/block-solver';

/** Remembers the graph that a workload compiled last, so that it can be planned again under each policy. */
class Watched extends NativeDevice {
  graph = new Graph();

  override compile(graph: Graph, options?: PlanOptions) {
    return super.compile((this.graph = graph), options);
  }
}

const chosen = await openDevice(process.argv[2] as DeviceKind | undefined);
const { kind, ordinal, name } = chosen.info;
chosen.close();

function solver(device: Watched, blocks: number, size: number, partitions: number) {
  const identities = (count: number, scale: number) =>
    Float64Array.from({ length: count * size * size }, (_, at) => ((at % (size * size)) % (size + 1) ? 0 : scale));
  new BlockSolver(device, { systems: 1, blocks, size }, { partitions }).load({
    read: ({ start, end }) => ({ diagonal: identities(end - start, 2), lower: identities(end - start, -1) }),
  });
}

async function training(device: Watched, height: number, level: number, hidden: number, layers: number) {
  const overrides = [
    `data.angular_resolution=${180 / height}`,
    `data.mesh_level=${level}`,
    `model.hidden_dim=${hidden}`,
    `model.processor_layers=${layers}`,
  ];
  const asked = settings.parse({ kind: 'train', overrides, precision: kind === 'cuda' ? 'bfloat16' : 'float32' });
  const { problem, start } = await prepare(asked, await loadConfig(undefined, overrides), device.info);
  const trainer = new Trainer(device, new Model(problem));
  trainer.load(start);
  trainer.normalise();
  trainer.step(0, 1e-4);
  device.compile(trainer.model.stepGraph({ recompute: false, prefetch: true }));
}

/** Each of 256 column strips of one matrix goes through eight steps of its own. */
function independentViews(device: Watched) {
  const [graph, matrix] = [new Graph(), persistent('matrix', 'float32', [256, 256 * 16])];
  for (let strip = 0; strip < 256; strip++) {
    const view = matrix.slice(1, 16 * strip, 16 * (strip + 1));
    for (let step = 0; step < 8; step++) graph.affine(view, 0.5, 1, view);
  }
  device.compile(graph);
}

const PROGRAMS: [string, (device: Watched) => unknown][] = [
  ['Factor 8,192 × 32', (device) => solver(device, 8192, 32, 1)],
  ['Factor 8,192 × 32 in 8 partitions', (device) => solver(device, 8192, 32, 8)],
  kind === 'cuda'
    ? ['Training step and next sample, full size, bfloat16', (device) => training(device, 256, 6, 128, 16)]
    : ['Training step and next sample, 64 × 128, level 4', (device) => training(device, 64, 4, 64, 6)],
  ['256 independent views, 8 steps each', independentViews],
];

console.log(`${name} (${kind})\n`);
console.log('| Program | Dispatches | Conservative: barriers | Time | Levelled: barriers | Time |');
console.log('| --- | --- | --- | --- | --- | --- |');
for (const [title, prepareProgram] of PROGRAMS) {
  const device = new Watched(kind as DeviceKind, ordinal, defaultThreads());
  await prepareProgram(device);
  const programs = (['conservative', 'levelled'] as const).map((policy) => device.compile(device.graph, { policy }));
  const cells = programs.map((program) => {
    const repeats = Math.max(3, Math.min(51, Math.floor(300 / program.time(2)[1])));
    return `${program.plan.barriers} | ${formatDuration(median(program.time(repeats)))}`;
  });
  console.log(`| ${title} | ${programs[0].plan.dispatches.length} | ${cells.join(' | ')} |`);
  device.close();
}

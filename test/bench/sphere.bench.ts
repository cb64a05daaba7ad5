// One training sample beside PyTorch, then building and partitioning the graphs.
// Arguments: [DEVICE [ROWS …]]. The peer runs if $PYTHON (default python3) has PyTorch.
import { spawnSync } from 'node:child_process';
import { openDevice } from '../../main/compute/devices';
import { Graph } from '../../main/compute/graph';
import { median } from '../../main/compute/milliseconds';
import { persistent } from '../../main/compute/tensor';
import { buildGraphs } from '../../main/workloads/partition/build-graphs';
import { assignOwners } from '../../main/workloads/partition/owners';
import { partitionGraphs } from '../../main/workloads/partition/tables';
import { sampleKey } from '../../main/workloads/swe/random-state';
import { createSampler } from '../../main/workloads/swe/sampler';
import { sphericalLimits } from '../../main/workloads/swe/time-step';

const [choice = 'auto', ...asked] = process.argv.slice(2);

function timed<T>(action: () => T): [T, number] {
  const start = performance.now();
  return [action(), performance.now() - start];
}

// First, while nothing is compiled: a command does this only once.
console.log('| Graphs | Parts | Build (ms) | Owners (ms) | Tables (ms) |\n|---|---|---|---|---|');
for (const [height, level, parts] of [
  [256, 6, 8],
  [720, 7, 13],
]) {
  const [graphs, build] = timed(() => buildGraphs({ height, width: 2 * height, level }));
  const [owners, assign] = timed(() => assignOwners(graphs, parts, 'balanced'));
  const [, tables] = timed(() => partitionGraphs(graphs, owners));
  console.log(
    `| ${height}x${2 * height}, level ${level} | ${parts} | ${[build, assign, tables].map(Math.round).join(' | ')} |`,
  );
}

const device = await openDevice(choice as 'auto');
console.log(`\n| Sample of 24 steps on ${device.info.name} | Slipway (ms) | PyTorch (ms) | Ratio |\n|---|---|---|---|`);
for (const height of asked.length > 0 ? asked.map(Number) : [64, 181, 256]) {
  const dtSolver = sphericalLimits(height).usual;
  const sampler = createSampler({ height, width: 2 * height, dt: 24 * dtSolver, dtSolver });
  const graph = new Graph();
  const state = sampler.draw(graph, persistent('key', 'int32', [2], sampleKey(1, 'training', 0)));
  for (const each of [state, sampler.advance(graph, state)]) {
    graph.copy(sampler.toGrid(graph, each), persistent('sample', 'float32', [2 * height * height, 3]));
  }
  const program = device.compile(graph);
  const ours = median(program.time(25).slice(4));
  const { kind, processors } = device.info;
  const peerArguments = ['test/bench/peers/swe_torch.py', height, kind, kind === 'cpu' ? processors : 1].map(String);
  const peer = parseFloat(spawnSync(process.env.PYTHON ?? 'python3', peerArguments, { encoding: 'utf8' }).stdout);
  const comparison = peer ? `${peer.toFixed(1)} | ${(peer / ours).toFixed(1)}×` : 'not available | ';
  console.log(`| ${height}x${2 * height} | ${ours.toFixed(2)} | ${comparison} |`);
  program.dispose();
}
device.close();

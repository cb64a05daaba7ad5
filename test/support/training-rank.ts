// One process of the distribution tests: prints what each feature operation gives it, forward and backward.
import { joinWorld } from '../../main/compute/collectives';
import { runOnce } from '../../main/compute/device';
import { differentiate } from '../../main/compute/gradients/differentiate';
import { Graph } from '../../main/compute/graph';
import { NativeDevice } from '../../main/compute/native/device';
import { persistent, type Tensor } from '../../main/compute/tensor';
import { distributeGraphs } from '../../main/workloads/graphcast/distribution/distributed-graph';
import { chooseLayout } from '../../main/workloads/graphcast/distribution/layout';
import type { SphereGraphs } from '../../main/workloads/partition/graphs';
import { partitionGraphs } from '../../main/workloads/partition/tables';

const device = new NativeDevice('cpu', 0, 1);
const links = process.argv[2] === 'ranks' ? joinWorld(device) : undefined;
const rank = links?.rank ?? 0;
const team = { ...chooseLayout({ rank, processes: links?.size ?? 1, partitions: 3, partitionSize: -1 }), links };

// Five nodes. Partition 2 owns node 2 alone, which hears only from itself and tells no other: its halo is empty.
const owners = Int32Array.of(1, 0, 2, 0, 1);
const edges = {
  src: Int32Array.of(0, 0, 4, 3, 2, 1),
  dst: Int32Array.of(1, 3, 0, 4, 2, 3),
  features: new Float32Array(24),
};
const graphs = { nodes: { grid: { count: 5 }, mesh: { count: 5 } }, edges: { g2m: edges, mesh: edges, m2g: edges } };
const parts = partitionGraphs(graphs as SphereGraphs, { parts: 3, grid: owners, mesh: owners }, 'id');
const { mesh } = distributeGraphs(team, parts).graphs;

/** The gradient that flows back into row i of the result is (rank + 1) · 100 + i. */
function apply(values: ArrayLike<number>, operation: (graph: Graph, x: Tensor) => Tensor) {
  const graph = new Graph();
  const x = persistent('x', 'float32', [values.length, 1], values);
  const y = operation(graph, x);
  const result = graph.copy(y, persistent('y', 'float32', y.shape));
  const seeds = Array.from({ length: y.size }, (_, row) => (rank + 1) * 100 + row);
  const gradient = persistent('gradient', 'float32', x.shape);
  const outputs = [{ tensor: y, gradient: persistent('seed', 'float32', y.shape, seeds) }];
  differentiate(graph, { outputs, inputs: [{ tensor: x, gradient }] });
  runOnce(device, graph);
  return [[...device.read(result)], [...device.read(gradient)]];
}

const mine = [0, 1, 2, 3, 4].map((node) => 10 * rank + node);
const [nodes, ownEdges] = [mesh.sources.localIds(), mesh.edges.localIds()];
const results = {
  rank,
  src: mesh.runs.flatMap(({ src }) => [...src]),
  selected: apply(mine, (graph, x) => mesh.sources.inPartition(graph, x)),
  scattered: apply(mine, (graph, x) => mesh.destinations.inPartition(graph, x, 1)),
  table: apply(nodes, (graph, x) => mesh.sourcesInLocalGraph(graph, x, (table) => table).at(-1)!),
  everywhere: apply(nodes, (graph, x) => mesh.destinations.global(graph, x)),
  edgesOnRoot: apply(ownEdges, (graph, x) => mesh.edges.global(graph, x, 1)),
};
console.log(JSON.stringify(results));
links?.close();

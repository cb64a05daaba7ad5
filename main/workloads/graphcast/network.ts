import { mlp, type Block } from '../../compute/fused/mlp';
import { project } from '../../compute/fused/project';
import { rowIndex, type RowIndex } from '../../compute/fused/row-index';
import type { Graph } from '../../compute/graph';
import { takeRows } from '../../compute/indices';
import { persistent, type Tensor } from '../../compute/tensor';
import { EDGE_FEATURES, GRAPH_NAMES, NODE_FEATURES, type GraphName } from '../partition/graphs';
import type { Part } from '../partition/tables';
import type { DistributedGraphs, EdgeRun } from './distribution/distributed-graph';
import type { Team } from './distribution/links';
import { layerNames } from './parameters';
import type { BlockWeights, Weights } from './weights';

/** A run of edges on the device. */
interface Run {
  src: RowIndex;
  dst: RowIndex;
  /** Its own rows of a tensor that has one for each edge, or for each destination. */
  ofEdges(rows: Tensor): Tensor;
  ofDestinations(rows: Tensor): Tensor;
}

/** The constants of one graph on the device. */
interface Edges {
  features: Tensor;
  runs: Run[];
}

interface Messages {
  /** The new edge states of each run; none if nothing uses them. */
  edges: Tensor[];
  /** Their sum at each destination. */
  sums: Tensor;
}

export interface Forward {
  /** [local grid nodes, 3] */
  prediction: Tensor;
  /** The edge states that are cheapest to recompute for the memory that they take. */
  droppable: Tensor[];
}

const tail = ({ bias, output, norm }: BlockWeights): Pick<Block, 'bias' | 'output' | 'norm'> => ({
  bias,
  output,
  norm,
});

const rowsFrom =
  (first: number, count: number) =>
  (rows: Tensor): Tensor =>
    count === rows.shape[0] ? rows : rows.slice(0, first, first + count);

function onDevice(name: GraphName, { src, dst, tableRows, firstEdge, firstDestination, destinations }: EdgeRun): Run {
  return {
    src: rowIndex(`${name} sources`, src, tableRows),
    dst: rowIndex(`${name} destinations`, dst, destinations),
    ofEdges: rowsFrom(firstEdge, src.length),
    ofDestinations: rowsFrom(firstDestination, destinations),
  };
}

/** GraphCast's encoder, processor and decoder (Lam et al., Science 382, 2023), as PhysicsNeMo wires them. */
export class Network {
  private readonly meshFeatures: Tensor;
  private readonly edges: Record<GraphName, Edges>;

  constructor(
    team: Team,
    parts: readonly Part[],
    meshFeatures: Float32Array,
    private readonly distributed: DistributedGraphs,
    real: 'float32' | 'float64',
  ) {
    const constant = (name: string, values: Float32Array, columns: number): Tensor =>
      persistent(name, real, [values.length / columns, columns], values);
    const meshRows = takeRows(meshFeatures, NODE_FEATURES, distributed.nodes.mesh.localIds());
    this.meshFeatures = constant('mesh node features', meshRows, NODE_FEATURES);
    const entries = GRAPH_NAMES.map((name): [GraphName, Edges] => {
      const { runs, edges } = distributed.graphs[name];
      const features = new Float32Array(edges.localRows * EDGE_FEATURES);
      team.local.forEach(({ partition }, worker) => {
        features.set(parts[partition].graphs[name].features, edges.starts[worker] * EDGE_FEATURES);
      });
      return [
        name,
        {
          features: constant(`${name} edge features`, features, EDGE_FEATURES),
          runs: runs.map((run) => onDevice(name, run)),
        },
      ];
    });
    this.edges = Object.fromEntries(entries) as Record<GraphName, Edges>;
  }

  forward(graph: Graph, weights: Weights, input: Tensor): Forward {
    const { hidden, layers } = weights.table;
    const columns = (weight: Tensor, piece: number): Tensor => weight.slice(1, piece * hidden, (piece + 1) * hidden);

    const plain = (name: string, x: Tensor, residual = false): Tensor => {
      const block = weights.block(name);
      return mlp(graph, { dense: [{ x, weight: block.weight }], ...tail(block), residual }).rows!;
    };

    // W₁ [e, s, d] is W_e e + (W_s h)[src] + (W_d h)[dst]: nodes are projected once, and only then exchanged.
    const pass = (name: string, over: GraphName, edges: Tensor[], from: Tensor, to: Tensor, keep = false): Messages => {
      const block = weights.block(name);
      const [own, fromWeight, toWeight] = [0, 1, 2].map((piece) => columns(block.weight, piece));
      const projected = project(graph, from, from === to ? [fromWeight, toWeight] : [fromWeight]);
      const sums = graph.temporary(to.dtype, to.shape, 'sums');
      const states = this.distributed.graphs[over].sourcesInLocalGraph(graph, projected[0], (table, index) => {
        const run = this.edges[over].runs[index];
        projected[1] ??= project(graph, to, [toWeight])[0];
        return mlp(graph, {
          dense: [{ x: edges[index], weight: own }],
          gathered: [
            { table, rows: run.src },
            { table: run.ofDestinations(projected[1]), rows: run.dst },
          ],
          ...tail(block),
          residual: over === 'mesh',
          sumBy: run.dst,
          sums: run.ofDestinations(sums),
          keepRows: keep,
        }).rows;
      });
      return { edges: states.filter((rows) => rows !== undefined), sums };
    };

    const update = (name: string, nodes: Tensor, { sums }: Messages): Tensor => {
      const block = weights.block(name);
      const dense = [
        { x: nodes, weight: columns(block.weight, 1) },
        { x: sums, weight: columns(block.weight, 0) },
      ];
      return mlp(graph, { dense, ...tail(block), residual: true }).rows!;
    };

    const droppable: Tensor[] = [];
    const embedEdges = (name: string, over: GraphName): Tensor[] => {
      const embedded = plain(name, this.edges[over].features);
      droppable.push(embedded);
      return this.edges[over].runs.map((run) => run.ofEdges(embedded));
    };

    const encoded = graph.scope('encoder', () => {
      const grid = plain('encoder_embedder.grid_node_mlp', input);
      const mesh = plain('encoder_embedder.mesh_node_mlp', this.meshFeatures);
      const edges = embedEdges('encoder_embedder.grid2mesh_edge_mlp', 'g2m');
      return {
        mesh: update('encoder.dst_node_mlp', mesh, pass('encoder.edge_mlp', 'g2m', edges, grid, mesh)),
        grid: plain('encoder.src_node_mlp', grid, true),
        edges: embedEdges('encoder_embedder.mesh_edge_mlp', 'mesh'),
      };
    });

    let { mesh, edges } = encoded;
    // Keeping every √K-th edge state leaves the fewest alive at once.
    const segment = Math.round(Math.sqrt(layers));
    for (let layer = 0; layer < layers; layer++) {
      graph.scope(`layer ${layer + 1}`, () => {
        const names = layerNames(layer, layers);
        const messages = pass(names.edge, 'mesh', edges, mesh, mesh, layer + 1 < layers);
        mesh = update(names.node, mesh, messages);
        edges = messages.edges;
        if ((layer + 1) % segment !== 0) droppable.push(...edges);
      });
    }

    const prediction = graph.scope('decoder', () => {
      const outward = embedEdges('decoder_embedder.mesh2grid_edge_mlp', 'm2g');
      const messages = pass('decoder.edge_mlp', 'm2g', outward, mesh, encoded.grid);
      return plain('finale', update('decoder.node_mlp', encoded.grid, messages));
    });
    return { prediction, droppable };
  }
}

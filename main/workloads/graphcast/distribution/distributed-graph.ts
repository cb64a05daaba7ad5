import type { Graph } from '../../../compute/graph';
import type { Tensor } from '../../../compute/tensor';
import { ENDS, type GraphName, type NodeKind } from '../../partition/graphs';
import { take } from '../../partition/grouping';
import type { Part } from '../../partition/tables';
import { Features } from './features';
import type { Team } from './links';
import { Route, joinShifted } from './route';

/**
 * This process's share of one graph: the local graphs of its workers, side by side. No edge joins two of them, so one
 * dispatch serves them all. Destination and edge features are the same in the partition and in the local graph.
 */
export class DistributedGraph {
  readonly sources: Features;
  readonly destinations: Features;
  readonly edges: Features;
  /** Each local edge's row of the source table, and of the destination block. Edges are sorted by the latter. */
  readonly src: Int32Array;
  readonly dst: Int32Array;
  /** Of the source table. */
  readonly tableRows: number;
  private readonly halo?: Route;

  constructor(name: GraphName, team: Team, parts: readonly Part[], nodes: Record<NodeKind, Features>) {
    const graphs = parts.map((part) => part.graphs[name]);
    const local = team.local.map(({ partition }) => graphs[partition]);
    this.sources = nodes[ENDS[name].from];
    this.destinations = nodes[ENDS[name].to];
    this.edges = new Features(
      `${name} edges`,
      team,
      graphs.map(({ edges }) => edges),
    );
    this.dst = joinShifted(
      local.map(({ dst }) => dst),
      this.destinations.starts,
    );
    if (team.partitions === 1) {
      this.src = joinShifted(
        local.map(({ needs, src }) => take(needs[0], src)),
        this.sources.starts,
      );
      this.tableRows = this.sources.localRows;
    } else {
      const blockRows = this.sources.ids.map(({ length }) => length);
      const halo = new Route(`${name} halo`, team, blockRows, (to, from) => graphs[to].needs[from]);
      this.src = joinShifted(local.map(({ src }, worker) => take(halo.places(worker), src)));
      this.tableRows = halo.rows;
      this.halo = halo;
    }
  }

  /** The table that `src` indexes, from partitioned source rows: each distinct row that a worker reads, once. */
  sourcesInLocalGraph(graph: Graph, partitioned: Tensor): Tensor {
    return this.halo?.apply(graph, partitioned) ?? partitioned;
  }
}

export interface DistributedGraphs {
  nodes: Record<NodeKind, Features>;
  graphs: Record<GraphName, DistributedGraph>;
}

export function distributeGraphs(team: Team, parts: readonly Part[]): DistributedGraphs {
  const features = (kind: NodeKind): Features =>
    new Features(
      `${kind} nodes`,
      team,
      parts.map((part) => part.nodes[kind]),
    );
  const nodes = { grid: features('grid'), mesh: features('mesh') };
  const share = (name: GraphName): DistributedGraph => new DistributedGraph(name, team, parts, nodes);
  return { nodes, graphs: { g2m: share('g2m'), mesh: share('mesh'), m2g: share('m2g') } };
}

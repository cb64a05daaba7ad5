import type { Graph } from '../../../compute/graph';
import { take, joinShifted } from '../../../compute/indices';
import type { Tensor } from '../../../compute/tensor';
import { ENDS, type GraphName, type NodeKind } from '../../partition/graphs';
import type { LocalGraph, Part } from '../../partition/tables';
import { Features } from './features';
import { splitAtBorder } from './interior';
import type { Team } from './links';
import { Route } from './route';

/** All the edges of consecutive destinations, sorted by destination. One dispatch serves them. */
export interface EdgeRun {
  firstEdge: number;
  firstDestination: number;
  destinations: number;
  /** Each edge's row of the run's source table, and its destination within the run. */
  src: Int32Array;
  dst: Int32Array;
  tableRows: number;
}

/**
 * This process's share of one graph: the local graphs of its workers, side by side. No edge joins two of them, so they
 * make one run. Between processes, the interior edges come before it as a run of their own, which needs no halo.
 * Destination and edge features are the same in the partition and in the local graph.
 */
export class DistributedGraph {
  readonly sources: Features;
  readonly destinations: Features;
  readonly edges: Features;
  readonly runs: EdgeRun[] = [];
  private readonly halo?: Route;

  constructor(name: GraphName, team: Team, parts: readonly Part[], nodes: Record<NodeKind, Features>) {
    this.sources = nodes[ENDS[name].from];
    this.destinations = nodes[ENDS[name].to];
    this.edges = new Features(
      `${name} edges`,
      team,
      parts.map((part) => part.graphs[name].edges),
    );
    const graphs: Pick<LocalGraph, 'src' | 'dst' | 'needs'>[] = parts.map((part) => part.graphs[name]);
    const own = team.local[0].partition;
    const split = team.links && splitAtBorder(graphs[own], own);
    const [firstEdge, firstDestination] = split ? [split.interior.src.length, split.interior.destinations] : [0, 0];
    if (split) {
      this.runs.push({ ...split.interior, firstEdge: 0, firstDestination: 0, tableRows: this.sources.localRows });
      graphs[own] = split.border;
    }

    const local = team.local.map(({ partition }) => graphs[partition]);
    const blockRows = this.sources.ids.map(({ length }) => length);
    const halo =
      team.partitions > 1
        ? new Route(`${name} halo`, team, blockRows, (to, from) => graphs[to].needs[from])
        : undefined;
    const src = local.map(({ src, needs }, worker) => take(halo?.places(worker) ?? needs[0], src));
    const dst = local.map(({ dst }) => dst);
    this.halo = halo;
    this.runs.push({
      firstEdge,
      firstDestination,
      destinations: this.destinations.localRows - firstDestination,
      src: joinShifted(src, halo ? [] : this.sources.starts),
      dst: joinShifted(dst, this.destinations.starts),
      tableRows: halo?.rows ?? this.sources.localRows,
    });
  }

  /**
   * Visits each run with the table that its `src` indexes, from partitioned source rows. The interior reads those rows
   * as they are, while the halo travels. The other table has each distinct row that a worker reads, once.
   */
  sourcesInLocalGraph<Result>(
    graph: Graph,
    partitioned: Tensor,
    visit: (table: Tensor, run: number) => Result,
  ): Result[] {
    const results: Result[] = [];
    const interior = (): void => {
      if (this.runs.length > 1) results.push(graph.scope('interior', () => visit(partitioned, 0)));
    };
    const table = this.halo?.apply(graph, partitioned, interior) ?? partitioned;
    return [...results, visit(table, results.length)];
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

import { groupBy, sequence, take, takeRows, inverse, joinShifted } from '../../compute/indices';
import {
  EDGE_FEATURES,
  ENDS,
  GRAPH_NAMES,
  type EdgeSet,
  type GraphName,
  type NodeKind,
  type SphereGraphs,
} from './graphs';
import { localityOrder } from './locality';
import type { Owners } from './owners';

/** One part's share of one graph: every edge that enters its destinations, sorted by destination. */
export interface LocalGraph {
  /** Each local edge's number in the whole graph. */
  edges: Int32Array;
  /** Rows of the local source table, which is `needs[0]`, `needs[1]`, … joined. */
  src: Int32Array;
  /** Rows of this part's destination block. */
  dst: Int32Array;
  /** [edges, 4] */
  features: Float32Array;
  /** needs[p]: the distinct rows of part p's source block that these edges read, rising. Its own are among them. */
  needs: Int32Array[];
}

export interface Part {
  /** The global number of each row of this part's blocks. */
  nodes: Record<NodeKind, Int32Array>;
  graphs: Record<GraphName, LocalGraph>;
}

/**
 * - `id`: rows rise with their global numbers, as in PhysicsNeMo.
 * - `locality`: mesh rows follow a space-filling curve instead.
 * - `interior first`: as `locality`, but the nodes that hear from another part come last.
 */
export type RowOrder = 'id' | 'locality' | 'interior first';

/** All parts' blocks laid end to end. */
interface Layout {
  /** The node in each slot. */
  nodes: Int32Array;
  /** The slot of each node. */
  slots: Int32Array;
  /** Where each part's block starts. */
  offsets: Int32Array;
}

function layOut(owners: Int32Array, parts: number, preferred: Int32Array): Layout {
  const { order, offsets } = groupBy(take(owners, preferred), parts);
  const nodes = take(preferred, order);
  return { nodes, slots: inverse(nodes), offsets };
}

function interiorFirst(graphs: SphereGraphs, owners: Owners, kind: NodeKind, preferred: Int32Array): Int32Array {
  const onBorder = new Int32Array(preferred.length);
  for (const name of GRAPH_NAMES.filter((each) => ENDS[each].to === kind)) {
    const { src, dst } = graphs.edges[name];
    const [senders, receivers] = [owners[ENDS[name].from], owners[kind]];
    for (let edge = 0; edge < src.length; edge++) {
      if (senders[src[edge]] !== receivers[dst[edge]]) onBorder[dst[edge]] = 1;
    }
  }
  return take(preferred, groupBy(take(onBorder, preferred), 2).order);
}

export function partitionGraphs(graphs: SphereGraphs, owners: Owners, rowOrder: RowOrder = 'locality'): Part[] {
  const layoutOf = (kind: NodeKind): Layout => {
    const nodes = graphs.nodes[kind];
    const plain = kind === 'mesh' && rowOrder !== 'id' ? localityOrder(nodes) : sequence(nodes.count);
    const preferred = rowOrder === 'interior first' ? interiorFirst(graphs, owners, kind, plain) : plain;
    return layOut(owners[kind], owners.parts, preferred);
  };
  const layouts = { grid: layoutOf('grid'), mesh: layoutOf('mesh') };
  const split = (name: GraphName): LocalGraph[] =>
    splitGraph(graphs.edges[name], layouts[ENDS[name].from], layouts[ENDS[name].to]);
  const [g2m, processor, m2g] = [split('g2m'), split('mesh'), split('m2g')];
  const block = ({ nodes, offsets }: Layout, part: number): Int32Array => nodes.slice(offsets[part], offsets[part + 1]);
  return Array.from({ length: owners.parts }, (_, part) => ({
    nodes: { grid: block(layouts.grid, part), mesh: block(layouts.mesh, part) },
    graphs: { g2m: g2m[part], mesh: processor[part], m2g: m2g[part] },
  }));
}

function splitGraph(graph: EdgeSet, from: Layout, to: Layout): LocalGraph[] {
  const sourceSlots = take(from.slots, graph.src);
  const destinationSlots = take(to.slots, graph.dst);
  const { order, offsets } = groupBy(destinationSlots, to.nodes.length);
  const tableRows = new Int32Array(from.nodes.length);
  return Array.from({ length: to.offsets.length - 1 }, (_, part) => {
    const first = to.offsets[part];
    const edges = order.slice(offsets[first], offsets[to.offsets[part + 1]]);
    const sources = take(sourceSlots, edges);
    const needs = sourceTable(sources, from.offsets, tableRows);
    return {
      edges,
      src: take(tableRows, sources),
      dst: joinShifted([take(destinationSlots, edges)], [-first]),
      features: takeRows(graph.features, EDGE_FEATURES, edges),
      needs,
    };
  });
}

/** Lists the rows that `sources` need from each block, and leaves each slot's place in that list in `tableRows`. */
function sourceTable(sources: Int32Array, blocks: Int32Array, tableRows: Int32Array): Int32Array[] {
  tableRows.fill(0);
  for (let edge = 0; edge < sources.length; edge++) tableRows[sources[edge]] = 1;
  const table = new Int32Array(sources.length);
  const needs: Int32Array[] = [];
  for (let owner = 0, rows = 0; owner + 1 < blocks.length; owner++) {
    const first = rows;
    for (let slot = blocks[owner]; slot < blocks[owner + 1]; slot++) {
      if (tableRows[slot] === 0) continue;
      table[rows] = slot - blocks[owner];
      tableRows[slot] = rows++;
    }
    needs.push(table.slice(first, rows));
  }
  return needs;
}

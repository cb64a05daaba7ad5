import { countBy, groupBy, take } from '../../compute/indices';
import { sum } from '../../support/collections';
import { ENDS, type GraphName, type SphereGraphs } from './graphs';
import type { Owners } from './owners';

export interface GraphSummary {
  edgesPerPart: number[];
  destinationsPerPart: number[];
  /** Source rows that cross between parts in one exchange. */
  halo: number;
  /** Edges whose ends have different owners. */
  cutEdges: number;
  /** traffic[p][r]: the rows that p sends to r; 0 when p is r. */
  traffic: number[][];
  /** The busiest part's edges over the mean. */
  imbalance: number;
}

export type PartitionSummary = Record<GraphName, GraphSummary>;

export function imbalance(loads: number[]): number {
  const total = sum(loads);
  return total === 0 ? 1 : (Math.max(...loads) * loads.length) / total;
}

/** Loads and traffic, counted without building the tables. */
export function summarise(graphs: SphereGraphs, owners: Owners): PartitionSummary {
  const one = (name: GraphName): GraphSummary => {
    const { src, dst } = graphs.edges[name];
    const senders = owners[ENDS[name].from];
    const receivers = owners[ENDS[name].to];
    const { order, offsets } = groupBy(take(receivers, dst), owners.parts);
    const traffic = Array.from({ length: owners.parts }, () => new Array<number>(owners.parts).fill(0));
    const lastReader = new Int32Array(senders.length).fill(-1);
    let halo = 0;
    let cutEdges = 0;
    for (let part = 0; part < owners.parts; part++) {
      for (let at = offsets[part]; at < offsets[part + 1]; at++) {
        const source = src[order[at]];
        if (senders[source] === part) continue;
        cutEdges++;
        if (lastReader[source] === part) continue;
        lastReader[source] = part;
        traffic[senders[source]][part]++;
        halo++;
      }
    }
    const edgesPerPart = traffic.map((_, part) => offsets[part + 1] - offsets[part]);
    const destinationsPerPart = [...countBy(receivers, owners.parts)];
    return { edgesPerPart, destinationsPerPart, halo, cutEdges, traffic, imbalance: imbalance(edgesPerPart) };
  };
  return { g2m: one('g2m'), mesh: one('mesh'), m2g: one('m2g') };
}

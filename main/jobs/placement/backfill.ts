import type { Cluster, ClusterNode } from '../../cluster/model';
import { atLeast } from '../../cluster/release';

/** What a component asks for: `count` of its candidates. */
export interface Claim {
  candidates: ClusterNode[];
  count: number;
}

/** Neighbours of one weight. */
interface Run {
  nodes: ClusterNode[];
  cpus: number;
}

/** Slurm's table of nodes. */
function inSlurmOrder({ nodes, release }: Cluster): ClusterNode[] {
  const { compare } = new Intl.Collator('en', { numeric: true });
  return atLeast(release, '22.05') ? nodes.toSorted((a, b) => compare(a.name, b.name)) : nodes;
}

function runsOf(table: ClusterNode[], isOpen: (position: number) => boolean): Run[] {
  const runs: Run[] = [];
  let run: Run | undefined;
  table.forEach((node, position) => {
    if (!isOpen(position)) return void (run = undefined);
    if (run?.nodes[0].weight !== node.weight) runs.push((run = { nodes: [], cpus: 0 }));
    run!.nodes.push(node);
    run!.cpus += node.cpus;
  });
  return runs;
}

/** Of the lowest weight, the smallest run that is enough, or else the largest. A lone node is its run's smallest. */
function pick(runs: Run[], count: number): ClusterNode[] {
  const picked: ClusterNode[][] = [];
  const open = runs.toSorted((a, b) => a.nodes[0].weight - b.nodes[0].weight || b.cpus - a.cpus);
  for (let rest = count; rest > 0 && open.length > 0; rest -= picked.at(-1)!.length) {
    const enough = open.filter(({ nodes }) => nodes[0].weight === open[0].nodes[0].weight && nodes.length >= rest);
    const { nodes } = enough.length > 0 ? enough.reduce((a, b) => (b.cpus < a.cpus ? b : a)) : open.shift()!;
    picked.push(rest === 1 ? [nodes.reduce((a, b) => (b.cpus < a.cpus ? b : a))] : nodes.slice(0, rest));
  }
  return picked.flat();
}

/**
 * Plays backfill on an idle cluster, as Slurm picks nodes without a topology. Returns the nodes of each component up
 * to the first that finds too few.
 */
export function playBackfill(claims: Claim[], cluster: Cluster): ClusterNode[][] {
  const table = inSlurmOrder(cluster);
  const positions = new Map(table.map((node, position) => [node, position]));
  const taken = new Uint8Array(table.length);
  const masks = new Map<ClusterNode[], Uint8Array>();
  const given: ClusterNode[][] = [];
  for (const { candidates, count } of claims) {
    const mask = masks.get(candidates) ?? new Uint8Array(table.length);
    if (!masks.has(candidates)) for (const node of candidates) mask[positions.get(node)!] = 1;
    masks.set(candidates, mask);
    const nodes = pick(
      runsOf(table, (position) => mask[position] > taken[position]),
      count,
    );
    if (nodes.length < count) break;
    for (const node of nodes) taken[positions.get(node)!] = 1;
    given.push(nodes);
  }
  return given;
}

import { compressHostlist } from '../cluster/hostlist';
import type { ClusterNode } from '../cluster/model';
import { groupBy } from '../support/collections';
import type { NodeSlots, Plan } from './plan';
import { listRanks, type Rank } from './ranks';

/** One node with its ranks, which may stand for several that look the same. */
export interface Tile {
  /** A hostlist. */
  nodes: string;
  count: number;
  node: ClusterNode;
  ranks: Rank[];
}

/** Up to this many nodes are each drawn. */
const DRAWN_SINGLY = 8;

export function tilesOf(plan: Plan): Tile[] {
  const identities = new Map<NodeSlots, number>();
  const looks = new Map<ClusterNode, string>();
  for (const { component, firstNode, nodes } of plan.segments) {
    nodes.forEach((slots, offset) => {
      const node = plan.components[component].nodes[firstNode + offset];
      if (!identities.has(slots)) identities.set(slots, identities.size);
      looks.set(node, `${looks.get(node) ?? ''} ${identities.get(slots)}`);
    });
  }
  const alike = groupBy(
    plan.components.flatMap(({ nodes }) => nodes),
    (node) => (looks.size > DRAWN_SINGLY ? (looks.get(node) ?? '') : node.name),
  );
  const drawn = new Set([...alike.values()].map(([first]) => first.name));
  const ranks = listRanks(plan, (name) => drawn.has(name));
  return [...alike.values()].map((nodes) => ({
    nodes: compressHostlist(nodes.map(({ name }) => name)),
    count: nodes.length,
    node: nodes[0],
    ranks: ranks.filter((rank) => rank.node === nodes[0].name),
  }));
}

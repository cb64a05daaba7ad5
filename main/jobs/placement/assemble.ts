import type { Scheduling } from '../../cluster/model';
import type { Component, NodeSlots, Segment } from '../plan';
import { loadOf, threadsOf, type Offer } from './demand';
import type { Fit } from './fit';
import { assignSlots, gresBindingFor } from './slots';

/** By node, then by member. */
export function slotsOfFit({ members, layout, places }: Fit, holdsWholeNode: boolean): NodeSlots[][] {
  const known = new Map<Offer, Map<string, NodeSlots[]>>();
  return places.map(({ offer }, node) => {
    const counts = layout.counts.map((ofMember) => ofMember[node]);
    const onOffer = known.get(offer) ?? known.set(offer, new Map()).get(offer)!;
    const key = counts.join();
    if (!onOffer.has(key)) onOffer.set(key, assignSlots(members, counts, offer, holdsWholeNode));
    return onOffer.get(key)!;
  });
}

/**
 * The segments of a component, without their first ranks. Where ranks bind themselves from a table (`tabulated`), a
 * segment ends where the table changes.
 */
export function segmentsOf(fit: Fit, component: number, slots: NodeSlots[][], tabulated: boolean): Segment[] {
  return fit.members.flatMap((member, index) => {
    const tables = new Map<NodeSlots, string>();
    const tableOf = (own: NodeSlots): string => {
      if (!tables.has(own)) tables.set(own, JSON.stringify(own.map((s) => [s.corePositions, s.devicePositions])));
      return tables.get(own)!;
    };
    const segments: Segment[] = [];
    slots.forEach((onNode, node) => {
      const own = onNode[index];
      if (own.length === 0) return;
      const last = segments.at(-1);
      const isAdjacent = last !== undefined && last.firstNode + last.nodes.length === node;
      if (isAdjacent && (!tabulated || tableOf(last.nodes[0]) === tableOf(own))) {
        last.nodes.push(own);
        last.ranks += own.length;
        return;
      }
      segments.push({
        group: member.index,
        component,
        firstRank: 0,
        ranks: own.length,
        firstNode: node,
        nodes: [own],
        threads: threadsOf(member.group, fit.places[node].offer.kind),
        onVectorEngine: member.native,
      });
    });
    return segments;
  });
}

/** What Slurm gives `cores` cores unasked, and the part of the node's memory that goes with them. */
function usualMemory(offer: Offer, cores: number, devices: number): { byDefault?: number; fair: number } {
  const { memory } = offer.kind.partition;
  const perGpu = devices * (memory.defaultPerGpuMiB ?? 0);
  return {
    byDefault: perGpu || memory.defaultPerNodeMiB || cores * (memory.defaultPerCpuMiB ?? 0) || undefined,
    fair: Math.floor((offer.kind.memoryMiB * cores) / offer.kind.cores),
  };
}

/** Whether the site's default memory could keep the component off the nodes that it was drawn on. */
export function needsOwnMemory({ layout: { peak }, places }: Fit, scheduling: Scheduling): boolean {
  const isShort = ({ node, offer }: Fit['places'][number]): boolean => {
    const { byDefault = 0 } = usualMemory(offer, peak.cores * node.threadsPerCore, peak.devices);
    return byDefault > offer.kind.memoryMiB;
  };
  return peak.memoryMiB > 0 || (scheduling.tracksMemory && places.some(isShort));
}

/** What the groups ask for, and for those that do not say, the site's default as far as the nodes have it. */
function memoryOf({ members, layout, places }: Fit): number {
  const smallest = places.reduce((a, b) => (b.offer.kind.memoryMiB < a.offer.kind.memoryMiB ? b : a)).offer;
  const unsaid = members.map((member, index) => {
    if (member.group.memoryMiB ?? member.group.nodeMemoryMiB) return 0;
    const most = layout.counts[index].reduce((a, b) => Math.max(a, b));
    const { cores, devices } = loadOf(member, smallest, most);
    const { byDefault = Infinity, fair } = usualMemory(smallest, cores, devices);
    return Math.min(byDefault, fair);
  });
  const total = unsaid.reduce((sum, memory) => sum + memory, layout.peak.memoryMiB);
  const allowed = Math.max(
    layout.peak.memoryMiB,
    layout.peak.cores * (smallest.kind.partition.memory.maxPerCpuMiB || total),
  );
  return Math.max(1, Math.min(total, allowed, smallest.kind.memoryMiB));
}

interface ComponentOptions {
  /** Slurm starts one task on a node, and another launcher the ranks. */
  oneTaskPerNode: boolean;
  statesMemory: boolean;
}

export function componentOf(fit: Fit, slots: NodeSlots[][], options: ComponentOptions): Component {
  const { members, layout, places } = fit;
  const { offer } = places[0];
  const { partition } = offer.kind;
  const tasks = options.oneTaskPerNode || members.length > 1 ? 1 : layout.counts[0][0];
  return {
    nodes: places.map(({ node }) => node),
    partition: partition.isDefault && members.every(({ group }) => !group.partition) ? undefined : partition.name,
    groups: members.map((member) => member.index),
    tasks,
    coresPerTask: layout.peak.cores / tasks,
    devices: layout.peak.devices,
    gresType: offer.devices[0]?.type ?? undefined,
    gresBinding: gresBindingFor(slots[0].flat(), offer, layout.peak),
    memoryMiB: options.statesMemory ? memoryOf(fit) : undefined,
    scratchMiB: layout.peak.scratchMiB,
  };
}

import { slotOf } from '../cluster/gres/devices';
import type { ClusterNode } from '../cluster/model';
import { commonEnvironment, deviceVariable } from './environment';
import type { NodeSlots, Plan, Segment, Slot } from './plan';

export interface Rank {
  rank: number;
  /** The group's position in the job. */
  group: number;
  node: string;
  cores: number[];
  devices: number[];
  hcas: string[];
  env: Record<string, string>;
}

function environmentOf(plan: Plan, segment: Segment, node: ClusterNode, slot: Slot): Rank['env'] {
  const group = plan.job.groups[segment.group];
  const variable = deviceVariable(group, segment);
  const isVe = group.gpuType === 'VE';
  // A Vector Engine goes by its slot, which need not be its place among the node's devices.
  const numberOf = (id: number): number =>
    slotOf(node.devices.find(({ kind, index }) => kind === 've' && index === id)!);
  const devices = isVe ? slot.devices.map(numberOf) : slot.devices;
  return {
    ...(variable && { [variable]: devices.join(isVe ? ' ' : ',') }),
    ...(isVe && { VE_NODE_NUMBER: String(devices[0]) }),
    ...commonEnvironment(plan, segment),
  };
}

/** Every rank in order, or those on the nodes that `wanted` passes. Ranks in like slots share their arrays. */
export function listRanks(plan: Plan, wanted: (node: string) => boolean = () => true): Rank[] {
  const ranks: Rank[] = [];
  for (const segment of plan.segments) {
    const environments = new Map<NodeSlots, Rank['env'][]>();
    let first = segment.firstRank;
    segment.nodes.forEach((slots, offset) => {
      const node = plan.components[segment.component].nodes[segment.firstNode + offset];
      if (wanted(node.name)) {
        const env = environments.get(slots) ?? slots.map((slot) => environmentOf(plan, segment, node, slot));
        environments.set(slots, env);
        slots.forEach(({ cores, devices, hcas }, local) => {
          ranks.push({
            rank: first + local,
            group: segment.group,
            node: node.name,
            cores,
            devices,
            hcas,
            env: env[local],
          });
        });
      }
      first += slots.length;
    });
  }
  return ranks;
}

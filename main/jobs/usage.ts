import { coreCount } from '../cluster/model';
import type { NodeSlots, Plan } from './plan';

/** What ranks use of the nodes that they are on. */
export interface Usage {
  nodes: number;
  ranks: number;
  cores: number;
  devices: number;
  totalCores: number;
  totalDevices: number;
  /** Whether ranks take turns on cores, as `oversubscribe` allows. */
  isCrowded: boolean;
}

/** For one component, or for the whole job. */
export function usageOf(plan: Plan, component?: number): Usage {
  const counts = new Map<NodeSlots, [cores: number, devices: number]>();
  const distinct = (slots: NodeSlots, key: 'cores' | 'devices'): number => new Set(slots.flatMap((s) => s[key])).size;
  const usage = { nodes: 0, ranks: 0, cores: 0, devices: 0, totalCores: 0, totalDevices: 0 };
  let wanted = 0;
  for (const segment of plan.segments) {
    if (component !== undefined && segment.component !== component) continue;
    usage.ranks += segment.ranks;
    if (!segment.onVectorEngine) wanted += segment.ranks * segment.threads;
    for (const slots of segment.nodes) {
      if (!counts.has(slots)) counts.set(slots, [distinct(slots, 'cores'), distinct(slots, 'devices')]);
      usage.cores += counts.get(slots)![0];
      usage.devices += counts.get(slots)![1];
    }
  }
  const components = component === undefined ? plan.components : [plan.components[component]!];
  for (const node of components.flatMap(({ nodes }) => nodes)) {
    usage.nodes++;
    usage.totalCores += coreCount(node);
    usage.totalDevices += node.devices.filter((device) => device.name === 'gpu').length;
  }
  return { ...usage, cores: Math.min(usage.cores, usage.totalCores), isCrowded: wanted > usage.totalCores };
}

import type { GraphName, Method } from '../../main/api/partitions';

export const METHODS: Record<Method | 'file', { label: string; hint: string }> = {
  balanced: { label: 'Balanced', hint: 'Planes or wedges that even out mesh edges and grid nodes' },
  latlon: { label: 'Lat-lon', hint: 'Boxes of latitude and longitude, as in PhysicsNeMo' },
  id: { label: 'By ID', hint: 'Equal runs of node numbers' },
  file: { label: 'File', hint: 'Your own owners' },
};

export const GRAPHS: Record<GraphName, { label: string; hint: string }> = {
  g2m: { label: 'Encoder', hint: 'From grid nodes to mesh nodes' },
  mesh: { label: 'Processor', hint: 'Among mesh nodes, in every layer' },
  m2g: { label: 'Decoder', hint: 'From mesh nodes to grid nodes' },
};

/** How far the busiest part is over the mean. */
export const excess = (imbalance: number): string => `+${(100 * (imbalance - 1)).toFixed(1)}%`;

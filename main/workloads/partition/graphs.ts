export const NODE_FEATURES = 3;
export const EDGE_FEATURES = 4;
export const GRAPH_NAMES = ['g2m', 'mesh', 'm2g'] as const;
export type GraphName = (typeof GRAPH_NAMES)[number];
export type NodeKind = 'grid' | 'mesh';

/** The nodes at the two ends of each graph's edges. */
export const ENDS: Record<GraphName, { from: NodeKind; to: NodeKind }> = {
  g2m: { from: 'grid', to: 'mesh' },
  mesh: { from: 'mesh', to: 'mesh' },
  m2g: { from: 'mesh', to: 'grid' },
};

export interface NodeSet {
  count: number;
  /** [count, 3], on the unit sphere. */
  xyz: Float32Array;
  /** [count, 2], in degrees. */
  latLon: Float32Array;
}

export interface EdgeSet {
  src: Int32Array;
  dst: Int32Array;
  /** [edges, 4]: the step from destination to source (up, east, north) and its length, over the longest. */
  features: Float32Array;
}

export interface SphereGraphs {
  height: number;
  width: number;
  /** Grid node i·width + j lies in row i from the south pole and column j from just east of −180°. */
  nodes: Record<NodeKind, NodeSet>;
  edges: Record<GraphName, EdgeSet>;
  /** [mesh nodes, 3]: cos latitude, sin longitude, cos longitude. */
  meshFeatures: Float32Array;
  /** [faces, 3], all levels, coarse first. */
  faces: Int32Array;
  /** The chord within which a grid node feeds a mesh node. */
  radius: number;
}

export interface GraphSize {
  height: number;
  width: number;
  level: number;
}

export function chord(from: ArrayLike<number>, a: number, to: ArrayLike<number>, b: number): number {
  const x = from[3 * a] - to[3 * b];
  const y = from[3 * a + 1] - to[3 * b + 1];
  const z = from[3 * a + 2] - to[3 * b + 2];
  return Math.sqrt(x * x + y * y + z * z);
}

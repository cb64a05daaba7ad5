import { type NodeKind, type SphereGraphs, chord } from './graphs';
import { argsort, countBy, sequence, take } from './grouping';

/** Mesh nodes that are still together, numbered from 0, with the edges among them (one direction of each). */
interface Region {
  nodes: Int32Array;
  xyz: Float32Array;
  /** Mesh edges into each node: the processor's work. */
  work: Int32Array;
  /** Grid nodes that follow each node: the encoder's and decoder's work. */
  followers: Int32Array;
  src: Int32Array;
  dst: Int32Array;
}

type Direction = [x: number, y: number, z: number];

const SPIRAL_DIRECTIONS = 29;
/** A slight tilt orders the nodes that lie exactly in a plane of symmetry along it, which keeps the cut smooth. */
const TILT = 1e-4;
const NORTH: Direction = [TILT, 0, 1];
const BINS = 1024;
/** An excess of 10% in grid nodes counts as much as a cut that is 40% longer. */
const GRID_PENALTY = 4;

/**
 * Recursive bisection by planes. Each plane divides the mesh edges exactly in proportion to the parts on its two
 * sides; its direction is the one that best trades a short cut against an even division of the grid.
 */
export function balancedOwners(graphs: SphereGraphs, parts: number): Record<NodeKind, Int32Array> {
  const { count, xyz } = graphs.nodes.mesh;
  const mesh = new Int32Array(count);
  if (parts === 1) return { mesh, grid: new Int32Array(graphs.nodes.grid.count) };
  const { src, dst } = graphs.edges.mesh;
  const leaders = nearestMeshNodes(graphs);
  const upward = sequence(src.length).filter((edge) => src[edge] < dst[edge]);
  const divide = (region: Region, first: number, share: number): void => {
    if (share === 1) {
      for (const node of region.nodes) mesh[node] = first;
      return;
    }
    const lower = share >> 1;
    // The grid crowds at both poles, so the first plane is a latitude, which gives each side one of them.
    const [below, above] = bisect(region, lower, share, share === parts ? [NORTH] : DIRECTIONS);
    divide(below, first, lower);
    divide(above, first + lower, share - lower);
  };
  const loads = { work: countBy(dst, count), followers: countBy(leaders, count) };
  divide({ nodes: sequence(count), xyz, ...loads, src: take(src, upward), dst: take(dst, upward) }, 0, parts);
  return { mesh, grid: fillEmptyParts(take(mesh, leaders), parts) };
}

/** Grid owners that follow from mesh owners. */
export function followMesh(graphs: SphereGraphs, meshOwners: Int32Array): Int32Array {
  return take(meshOwners, nearestMeshNodes(graphs));
}

/** For each grid node, the nearest of the mesh nodes that it hears from. */
function nearestMeshNodes({ nodes, edges }: SphereGraphs): Int32Array {
  const { src, dst } = edges.m2g;
  const nearest = new Int32Array(nodes.grid.count);
  const distances = new Float64Array(nodes.grid.count).fill(Infinity);
  for (let edge = 0; edge < src.length; edge++) {
    const distance = chord(nodes.mesh.xyz, src[edge], nodes.grid.xyz, dst[edge]);
    if (distance < distances[dst[edge]]) {
      distances[dst[edge]] = distance;
      nearest[dst[edge]] = src[edge];
    }
  }
  return nearest;
}

/** The axes, about which the grid is symmetric, and a Fibonacci spiral over the northern hemisphere. */
function hemisphere(): Direction[] {
  const spiral = Array.from({ length: SPIRAL_DIRECTIONS }, (_, index): Direction => {
    const z = (index + 0.5) / SPIRAL_DIRECTIONS;
    const angle = index * Math.PI * (3 - Math.sqrt(5));
    return [Math.sqrt(1 - z * z) * Math.cos(angle), Math.sqrt(1 - z * z) * Math.sin(angle), z];
  });
  return [NORTH, [1, TILT, 0], [TILT, 1, 0], ...spiral];
}

const DIRECTIONS = hemisphere();

/** Each node's distance along a direction, as a whole number below `steps`. */
function project(xyz: Float32Array, [x, y, z]: Direction, steps: number, heights: Int32Array): Int32Array {
  const scale = steps / 2.01;
  for (let node = 0; node < heights.length; node++) {
    heights[node] = (xyz[3 * node] * x + xyz[3 * node + 1] * y + xyz[3 * node + 2] * z + 1.005) * scale;
  }
  return heights;
}

function sum(values: Int32Array): number {
  let total = 0;
  for (let at = 0; at < values.length; at++) total += values[at];
  return total;
}

/** The cost of the plane that has `fraction` of the work below it, to the accuracy of a bin. */
function planeCost({ work, followers, src, dst }: Region, bins: Int32Array, fraction: number): number {
  const workIn = new Int32Array(BINS);
  const followersIn = new Int32Array(BINS);
  for (let node = 0; node < bins.length; node++) {
    workIn[bins[node]] += work[node];
    followersIn[bins[node]] += followers[node];
  }
  let plane = 0;
  for (let left = fraction * sum(workIn); left > workIn[plane] / 2; plane++) left -= workIn[plane];
  let cut = 1;
  for (let edge = 0; edge < src.length; edge++) cut += ((bins[src[edge]] - plane) ^ (bins[dst[edge]] - plane)) >>> 31;
  const below = sum(followersIn.subarray(0, plane)) / Math.max(1, sum(followersIn));
  return cut * (1 + GRID_PENALTY * (Math.max(below / fraction, (1 - below) / (1 - fraction)) - 1));
}

function bisect(region: Region, lower: number, parts: number, directions: Direction[]): [Region, Region] {
  const fraction = lower / parts;
  const heights = new Int32Array(region.nodes.length);
  const opposite = fraction === 0.5 ? [] : directions.map(([x, y, z]): Direction => [-x, -y, -z]);
  const candidates = [...directions, ...opposite];
  const costs = candidates.map((along) => planeCost(region, project(region.xyz, along, BINS, heights), fraction));
  const order = argsort(project(region.xyz, candidates[costs.indexOf(Math.min(...costs))], 2 ** 30, heights));
  let split = 0;
  for (let left = fraction * sum(region.work); left > region.work[order[split]] / 2; split++) {
    left -= region.work[order[split]];
  }
  split = Math.min(Math.max(split, lower), order.length - (parts - lower));
  return [subregion(region, order.subarray(0, split)), subregion(region, order.subarray(split))];
}

function subregion(region: Region, members: Int32Array): Region {
  const position = new Int32Array(region.nodes.length).fill(-1);
  const xyz = new Float32Array(3 * members.length);
  for (let at = 0; at < members.length; at++) {
    position[members[at]] = at;
    for (let axis = 0; axis < 3; axis++) xyz[3 * at + axis] = region.xyz[3 * members[at] + axis];
  }
  const src = take(position, region.src);
  const dst = take(position, region.dst);
  let edges = 0;
  for (let edge = 0; edge < src.length; edge++) {
    if (src[edge] < 0 || dst[edge] < 0) continue;
    src[edges] = src[edge];
    dst[edges++] = dst[edge];
  }
  return {
    nodes: take(region.nodes, members),
    xyz,
    work: take(region.work, members),
    followers: take(region.followers, members),
    src: src.subarray(0, edges),
    dst: dst.subarray(0, edges),
  };
}

/** Under a grid coarser than the parts, some part has no follower; it takes a node from the fullest part. */
function fillEmptyParts(owners: Int32Array, parts: number): Int32Array {
  const counts = countBy(owners, parts);
  for (let part = counts.indexOf(0); part >= 0; part = counts.indexOf(0)) {
    const fullest = counts.indexOf(Math.max(...counts));
    owners[owners.indexOf(fullest)] = part;
    counts[fullest]--;
    counts[part]++;
  }
  return owners;
}

// Recursive bisection by planes. Each plane divides the mesh edges exactly in proportion to the parts on its two sides;
// its direction is the one that best trades a short cut against an even division of the grid.
import { sum } from '../../support/collections';
import { costOf, divideWork, subregion, type Region } from './region';

type Direction = [x: number, y: number, z: number];

const SPIRAL_DIRECTIONS = 29;
/** A slight tilt orders the nodes that lie exactly in a plane of symmetry along it, which keeps the cut smooth. */
const TILT = 1e-4;
const NORTH: Direction = [TILT, 0, 1];
const BINS = 1024;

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
  let cut = 0;
  for (let edge = 0; edge < src.length; edge++) cut += ((bins[src[edge]] - plane) ^ (bins[dst[edge]] - plane)) >>> 31;
  const below = sum(followersIn.subarray(0, plane)) / Math.max(1, sum(followersIn));
  return costOf(cut, Math.max(below / fraction, (1 - below) / (1 - fraction)));
}

function bisect(region: Region, lower: number, parts: number, directions: Direction[]): Region[] {
  const fraction = lower / parts;
  const heights = new Int32Array(region.nodes.length);
  const opposite = fraction === 0.5 ? [] : directions.map(([x, y, z]): Direction => [-x, -y, -z]);
  const candidates = [...directions, ...opposite];
  const costs = candidates.map((along) => planeCost(region, project(region.xyz, along, BINS, heights), fraction));
  project(region.xyz, candidates[costs.indexOf(Math.min(...costs))], 2 ** 30, heights);
  return divideWork(region, heights, [lower, parts - lower]).map((members) => subregion(region, members));
}

/** Nodes by their number in the whole mesh, part by part. */
export function byPlanes(region: Region, parts: number): Int32Array[] {
  if (parts === 1) return [region.nodes];
  const lower = parts >> 1;
  const [below, above] = bisect(region, lower, parts, DIRECTIONS);
  return [...byPlanes(below, lower), ...byPlanes(above, parts - lower)];
}

/** The grid crowds at both poles, so a latitude gives each side one of them. */
export const byLatitude = (sphere: Region, lower: number, parts: number): Region[] =>
  bisect(sphere, lower, parts, [NORTH]);

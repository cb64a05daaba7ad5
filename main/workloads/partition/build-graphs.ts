import { UserError } from '../../support/errors';
import {
  EDGE_FEATURES,
  NODE_FEATURES,
  chord,
  type EdgeSet,
  type GraphSize,
  type NodeSet,
  type SphereGraphs,
} from './graphs';
import { type Multimesh, buildMultimesh, containingFace, multimeshEdges } from './multimesh';

const MAX_LEVEL = 9;
const MAX_GRID_NODES = 2 ** 25;
const DEGREE = Math.PI / 180;
const RADIUS_OVER_LONGEST_SIDE = 0.6;

interface Points {
  xyz: Float64Array;
  latLon: Float64Array;
}
type EdgeEnds = Pick<EdgeSet, 'src' | 'dst'>;

/** GraphCast's three graphs (Lam et al., Science 382, 2023). Geometry is float64, rounded once at the end. */
export function buildGraphs({ height, width, level }: GraphSize): SphereGraphs {
  checkSize({ height, width, level });
  const multimesh = buildMultimesh(level);
  const mesh = meshPoints(multimesh.vertices);
  const grid = gridPoints(height, width);
  const radius = RADIUS_OVER_LONGEST_SIDE * longestSide(multimesh);
  const m2g = meshToGrid(multimesh, grid.xyz);
  return {
    height,
    width,
    nodes: { grid: rounded(grid), mesh: rounded(mesh) },
    edges: {
      g2m: withFeatures(gridToMesh(m2g.src, grid.xyz, mesh.xyz, radius), grid, mesh),
      mesh: withFeatures(multimeshEdges(multimesh), mesh, mesh),
      m2g: withFeatures(m2g, mesh, grid),
    },
    meshFeatures: nodeFeatures(mesh),
    faces: multimesh.faces,
    radius,
  };
}

function checkSize({ height, width, level }: GraphSize): void {
  if (!Number.isInteger(level) || level < 0 || level > MAX_LEVEL) {
    throw new UserError(`Mesh level ${level} is out of range. Choose a whole number from 0 to ${MAX_LEVEL}.`);
  }
  if (height < 2 || width < 2 || height * width > MAX_GRID_NODES) {
    throw new UserError(
      `A ${height}x${width} grid is out of range. Choose at least 2x2 and at most ${MAX_GRID_NODES} points.`,
    );
  }
}

function gridPoints(height: number, width: number): Points {
  const xyz = new Float64Array(3 * height * width);
  const latLon = new Float64Array(2 * height * width);
  const longitudes = Float64Array.from({ length: width }, (_, j) => -180 + (360 * (j + 1)) / width);
  const cosines = longitudes.map((longitude) => Math.cos(longitude * DEGREE));
  const sines = longitudes.map((longitude) => Math.sin(longitude * DEGREE));
  for (let i = 0, node = 0; i < height; i++) {
    const latitude = -90 + (180 * i) / (height - 1);
    const ring = Math.cos(latitude * DEGREE);
    const z = Math.sin(latitude * DEGREE);
    for (let j = 0; j < width; j++, node++) {
      xyz[3 * node] = ring * cosines[j];
      xyz[3 * node + 1] = ring * sines[j];
      xyz[3 * node + 2] = z;
      latLon[2 * node] = latitude;
      latLon[2 * node + 1] = longitudes[j];
    }
  }
  return { xyz, latLon };
}

function meshPoints(xyz: Float64Array): Points {
  const latLon = new Float64Array((xyz.length / 3) * 2);
  for (let node = 0; 3 * node < xyz.length; node++) {
    latLon[2 * node] = Math.asin(xyz[3 * node + 2]) / DEGREE;
    latLon[2 * node + 1] = Math.atan2(xyz[3 * node + 1], xyz[3 * node]) / DEGREE;
  }
  return { xyz, latLon };
}

function rounded({ xyz, latLon }: Points): NodeSet {
  return { count: xyz.length / 3, xyz: new Float32Array(xyz), latLon: new Float32Array(latLon) };
}

function nodeFeatures({ latLon }: Points): Float32Array {
  const features = new Float32Array((latLon.length / 2) * NODE_FEATURES);
  for (let node = 0; 2 * node < latLon.length; node++) {
    features[3 * node] = Math.cos(latLon[2 * node] * DEGREE);
    features[3 * node + 1] = Math.sin(latLon[2 * node + 1] * DEGREE);
    features[3 * node + 2] = Math.cos(latLon[2 * node + 1] * DEGREE);
  }
  return features;
}

function longestSide({ vertices, faces, level }: Multimesh): number {
  let longest = 0;
  for (let at = faces.length - 60 * 4 ** level; at < faces.length; at += 3) {
    for (let side = 0; side < 3; side++) {
      longest = Math.max(longest, chord(vertices, faces[at + side], vertices, faces[at + ((side + 1) % 3)]));
    }
  }
  return longest;
}

/** Each grid node hears from the three corners of the finest face that contains it. */
function meshToGrid(multimesh: Multimesh, grid: Float64Array): EdgeEnds {
  const src = new Int32Array(grid.length);
  const dst = new Int32Array(grid.length);
  for (let node = 0; 3 * node < grid.length; node++) {
    const face = containingFace(multimesh, grid[3 * node], grid[3 * node + 1], grid[3 * node + 2]);
    for (let corner = 0; corner < 3; corner++) {
      src[3 * node + corner] = multimesh.faces[3 * face + corner];
      dst[3 * node + corner] = node;
    }
  }
  return { src, dst };
}

/**
 * Each grid node feeds the mesh nodes within `radius`, nearest first. No face is lower than two thirds of the longest
 * side, so only the corners of the containing face can be that near, and no search is needed.
 */
function gridToMesh(corners: Int32Array, grid: Float64Array, mesh: Float64Array, radius: number): EdgeEnds {
  const src = new Int32Array(corners.length);
  const dst = new Int32Array(corners.length);
  const distances = new Float64Array(3);
  let edges = 0;
  for (let node = 0; 3 * node < corners.length; node++) {
    const first = edges;
    for (let corner = 3 * node; corner < 3 * node + 3; corner++) {
      const distance = chord(grid, node, mesh, corners[corner]);
      if (distance > radius) continue;
      let rank = edges - first;
      for (; rank > 0 && distances[rank - 1] > distance; rank--) {
        distances[rank] = distances[rank - 1];
        dst[first + rank] = dst[first + rank - 1];
      }
      distances[rank] = distance;
      dst[first + rank] = corners[corner];
      src[edges++] = node;
    }
  }
  return { src: src.slice(0, edges), dst: dst.slice(0, edges) };
}

function withFeatures({ src, dst }: EdgeEnds, from: Points, to: Points): EdgeSet {
  let longest = 0;
  for (let edge = 0; edge < src.length; edge++) {
    longest = Math.max(longest, chord(from.xyz, src[edge], to.xyz, dst[edge]));
  }
  const features = new Float32Array(EDGE_FEATURES * src.length);
  for (let edge = 0; edge < src.length; edge++) {
    const s = 3 * src[edge];
    const d = 3 * dst[edge];
    const x = (from.xyz[s] - to.xyz[d]) / longest;
    const y = (from.xyz[s + 1] - to.xyz[d + 1]) / longest;
    const z = (from.xyz[s + 2] - to.xyz[d + 2]) / longest;
    // cos 90° is tiny but positive in float64, so even a pole's position still gives its column's longitude.
    const ring = Math.sqrt(to.xyz[d] ** 2 + to.xyz[d + 1] ** 2);
    const cosLongitude = to.xyz[d] / ring;
    const sinLongitude = to.xyz[d + 1] / ring;
    const outward = x * cosLongitude + y * sinLongitude;
    features[4 * edge] = outward * ring + z * to.xyz[d + 2];
    features[4 * edge + 1] = y * cosLongitude - x * sinLongitude;
    features[4 * edge + 2] = z * ring - outward * to.xyz[d + 2];
    features[4 * edge + 3] = Math.sqrt(x * x + y * y + z * z);
  }
  return { src, dst, features };
}

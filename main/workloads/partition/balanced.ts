import { countBy, sequence, take } from '../../compute/indices';
import { sum } from '../../support/collections';
import { byLatitude, byPlanes } from './bisection';
import { type NodeKind, type SphereGraphs, chord } from './graphs';
import { costOf, divideWork, type Region } from './region';

/** Keeps the first wedge's edge off the mesh's planes of symmetry, whose nodes would fall on either side at random. */
const FIRST_MERIDIAN = 0.1;
/** Wedges also cut the encoder's and decoder's edges where those crowd, which the mesh's cut does not show. */
const POLE_PENALTY = 1.1;

interface Candidate {
  mesh: Int32Array;
  cost: number;
}

/** Wedges between meridians. They meet at the poles, so they share the grid as evenly as the mesh, but are long. */
function byMeridians(region: Region, parts: number): Int32Array[] {
  const { nodes, xyz } = region;
  const longitudes = nodes.map((_, node) => {
    const turns = (Math.atan2(xyz[3 * node + 1], xyz[3 * node]) - FIRST_MERIDIAN) / (2 * Math.PI);
    return ((turns + 1) % 1) * 2 ** 30;
  });
  return divideWork(region, longitudes, new Array<number>(parts).fill(1)).map((members) => take(nodes, members));
}

function judge({ nodes, followers, src, dst }: Region, members: Int32Array[], penalty: number): Candidate {
  const mesh = new Int32Array(nodes.length);
  members.forEach((part, owner) => part.forEach((node) => (mesh[node] = owner)));
  let cut = 0;
  for (let edge = 0; edge < src.length; edge++) if (mesh[src[edge]] !== mesh[dst[edge]]) cut++;
  const fullest = Math.max(...members.map((part) => sum(take(followers, part))));
  return { mesh, cost: penalty * costOf(cut, (fullest * members.length) / sum(followers)) };
}

/**
 * Three layouts divide the mesh edges exactly: two caps in compact parts, two caps in wedges, and wedges from pole to
 * pole. This takes the one that best trades a short cut against an even division of the grid.
 */
export function balancedOwners(graphs: SphereGraphs, parts: number): Record<NodeKind, Int32Array> {
  const { count, xyz } = graphs.nodes.mesh;
  if (parts === 1) return { mesh: new Int32Array(count), grid: new Int32Array(graphs.nodes.grid.count) };
  const { src, dst } = graphs.edges.mesh;
  const leaders = nearestMeshNodes(graphs);
  const upward = sequence(src.length).filter((edge) => src[edge] < dst[edge]);
  const loads = { work: countBy(dst, count), followers: countBy(leaders, count) };
  const sphere = { nodes: sequence(count), xyz, ...loads, src: take(src, upward), dst: take(dst, upward) };

  const lower = parts >> 1;
  const [first, second] = byLatitude(sphere, lower, parts);
  const inCaps = (divide: typeof byPlanes): Int32Array[] => [...divide(first, lower), ...divide(second, parts - lower)];
  const { mesh } = [
    judge(sphere, inCaps(byPlanes), 1),
    judge(sphere, inCaps(byMeridians), POLE_PENALTY),
    judge(sphere, byMeridians(sphere, parts), POLE_PENALTY),
  ].reduce((best, other) => (other.cost < best.cost ? other : best));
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

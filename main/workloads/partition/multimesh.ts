import { groupBy, take } from '../../compute/indices';

export interface Multimesh {
  level: number;
  /** [nodes, 3]. The nodes of a coarser level are a prefix. */
  vertices: Float64Array;
  /** [faces, 3], anticlockwise from outside, coarse first. Face f's four children start at 20 + 4f. */
  faces: Int32Array;
}

// The order of vertices and faces fixes the node numbering, which is GraphCast's.
// prettier-ignore
const ICOSAHEDRON_FACES = [
  0, 1, 2,  0, 6, 1,  8, 0, 2,  8, 4, 0,  3, 8, 2,  3, 2, 7,  7, 2, 1,  0, 4, 6,  4, 11, 6,  6, 11, 5,
  1, 5, 7,  4, 10, 11,  4, 8, 10,  10, 8, 3,  10, 3, 9,  11, 10, 9,  11, 9, 5,  5, 9, 7,  9, 3, 7,  1, 6, 5,
];
const ROOT_FACES = 20;
const MAX_NEIGHBOURS = 6;

function meshNodeCount(level: number): number {
  return 10 * 4 ** level + 2;
}

/** Tilted so that each pole is the centre of a face. */
function icosahedronVertices(): number[] {
  const golden = (1 + Math.sqrt(5)) / 2;
  const tilt = Math.PI / 2 - Math.asin(golden / Math.sqrt(3));
  const [cos, sin] = [Math.cos(tilt), Math.sin(tilt)].map((value) => value / Math.hypot(1, golden));
  const corners = [1, -1].flatMap((s) =>
    [golden, -golden].flatMap((t) => [
      [s, t, 0],
      [0, s, t],
      [t, 0, s],
    ]),
  );
  return corners.flatMap(([x, y, z]) => [x * cos - z * sin, y / Math.hypot(1, golden), x * sin + z * cos]);
}

export function buildMultimesh(level: number): Multimesh {
  const vertices = new Float64Array(3 * meshNodeCount(level));
  const faces = new Int32Array(ROOT_FACES * (4 ** (level + 1) - 1));
  vertices.set(icosahedronVertices());
  faces.set(ICOSAHEDRON_FACES);
  for (let coarse = 0; coarse < level; coarse++) refine(vertices, faces, coarse);
  return { level, vertices, faces };
}

function refine(vertices: Float64Array, faces: Int32Array, level: number): void {
  let nodes = meshNodeCount(level);
  // Under each node, the higher ends of its sides that are already split, and their midpoints.
  const ends = new Int32Array(MAX_NEIGHBOURS * nodes);
  const midpoints = new Int32Array(MAX_NEIGHBOURS * nodes);
  const midpoint = (a: number, b: number): number => {
    const high = Math.max(a, b);
    let slot = MAX_NEIGHBOURS * Math.min(a, b);
    for (; ends[slot] !== 0; slot++) if (ends[slot] === high) return midpoints[slot];
    const x = vertices[3 * a] + vertices[3 * b];
    const y = vertices[3 * a + 1] + vertices[3 * b + 1];
    const z = vertices[3 * a + 2] + vertices[3 * b + 2];
    const length = Math.sqrt(x * x + y * y + z * z);
    vertices[3 * nodes] = x / length;
    vertices[3 * nodes + 1] = y / length;
    vertices[3 * nodes + 2] = z / length;
    ends[slot] = high;
    midpoints[slot] = nodes;
    return nodes++;
  };
  const first = (ROOT_FACES * (4 ** level - 1)) / 3;
  for (let face = first; face < first + ROOT_FACES * 4 ** level; face++) {
    const a = faces[3 * face];
    const b = faces[3 * face + 1];
    const c = faces[3 * face + 2];
    const p = midpoint(a, b);
    const q = midpoint(b, c);
    const r = midpoint(c, a);
    faces.set([a, p, r, p, b, q, r, q, c, p, q, r], 3 * (ROOT_FACES + 4 * face));
  }
}

/** Both directions of every side of every level, sorted by source and then destination. */
export function multimeshEdges({ vertices, faces }: Multimesh): { src: Int32Array; dst: Int32Array } {
  // The two faces beside a side run along it in opposite directions.
  const next = new Int32Array(faces.length);
  for (let at = 0; at < faces.length; at++) next[at] = faces[at % 3 === 2 ? at - 2 : at + 1];
  const nodes = vertices.length / 3;
  const byDestination = groupBy(next, nodes).order;
  const order = take(byDestination, groupBy(take(faces, byDestination), nodes).order);
  return { src: take(faces, order), dst: take(next, order) };
}

/** Positive when the point is to the left of the great circle from node a to node b. */
function leftOf(vertices: Float64Array, a: number, b: number, x: number, y: number, z: number): number {
  const ax = vertices[3 * a];
  const ay = vertices[3 * a + 1];
  const az = vertices[3 * a + 2];
  const bx = vertices[3 * b];
  const by = vertices[3 * b + 1];
  const bz = vertices[3 * b + 2];
  return x * (ay * bz - az * by) + y * (az * bx - ax * bz) + z * (ax * by - ay * bx);
}

/** The finest face over a point, found by descent. A point on a side goes to the first face that is tried. */
export function containingFace({ level, vertices, faces }: Multimesh, x: number, y: number, z: number): number {
  let face = 0;
  // The icosahedron is regular, so its nearest face centre is that of the containing face.
  for (let root = 0, best = -Infinity; root < ROOT_FACES; root++) {
    const nearness = x * ROOT_CENTRES[3 * root] + y * ROOT_CENTRES[3 * root + 1] + z * ROOT_CENTRES[3 * root + 2];
    if (nearness > best) {
      best = nearness;
      face = root;
    }
  }
  for (let depth = 0; depth < level; depth++) {
    const child = ROOT_FACES + 4 * face;
    const p = faces[3 * child + 9];
    const q = faces[3 * child + 10];
    const r = faces[3 * child + 11];
    if (leftOf(vertices, p, r, x, y, z) >= 0) face = child;
    else if (leftOf(vertices, q, p, x, y, z) >= 0) face = child + 1;
    else face = leftOf(vertices, r, q, x, y, z) >= 0 ? child + 2 : child + 3;
  }
  return face;
}

function rootCentres(): Float64Array {
  const vertices = icosahedronVertices();
  return Float64Array.from(ICOSAHEDRON_FACES, (_, at) => {
    const axis = at % 3;
    return ICOSAHEDRON_FACES.slice(at - axis, at - axis + 3).reduce((sum, node) => sum + vertices[3 * node + axis], 0);
  });
}

const ROOT_CENTRES = rootCentres();

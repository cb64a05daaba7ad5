import { ENDS, type GraphName, type NodeKind, type SphereGraphs } from './graphs';
import type { Owners } from './owners';

/** The sphere in rows from the north and columns from −180°, of a quarter of a degree each. */
const ROWS = 720;
const COLUMNS = 2 * ROWS;
const STEP = Math.PI / ROWS;
/** More cut edges than this cannot be told apart, or drawn at 30 frames a second. */
const MAX_ARCS = 6000;

export interface PartitionPicture {
  rows: number;
  columns: number;
  /** For each pixel, twice the owner of the nearest source node, plus 1 if that node is in a halo. */
  cells: Uint16Array;
  /** The two ends of cut edges, as six coordinates each. */
  arcs: Float32Array;
  /** One cut edge in this many is among the arcs. */
  arcStride: number;
  /** The middle of each part's destination nodes, as three coordinates; near zero if they lie all over the sphere. */
  centres: Float32Array;
}

/** The node nearest to each pixel. Every node claims the pixels within its reach that no nearer node has. */
export function voronoiCells(graphs: SphereGraphs, kind: NodeKind): Int32Array {
  const { count, xyz } = graphs.nodes[kind];
  const gridReach = 0.55 * Math.hypot(Math.PI / (graphs.height - 1), (2 * Math.PI) / graphs.width);
  const reach = STEP + (kind === 'grid' ? gridReach : 0.8 * Math.sqrt((4 * Math.PI) / count));
  const cells = new Int32Array(ROWS * COLUMNS);
  const nearness = new Float64Array(ROWS * COLUMNS).fill(-1);
  const cosines = Float64Array.from({ length: COLUMNS }, (_, column) => -Math.cos((column + 0.5) * STEP));
  const sines = Float64Array.from({ length: COLUMNS }, (_, column) => -Math.sin((column + 0.5) * STEP));
  for (let node = 0; node < count; node++) {
    const [x, y, z] = [xyz[3 * node], xyz[3 * node + 1], xyz[3 * node + 2]];
    const scale = 1 / Math.hypot(x, y, z);
    const colatitude = Math.atan2(Math.hypot(x, y), z);
    const middle = Math.floor((Math.atan2(y, x) + Math.PI) / STEP);
    const lastRow = Math.min(ROWS - 1, (colatitude + reach) / STEP);
    for (let row = Math.max(0, Math.floor((colatitude - reach) / STEP)); row <= lastRow; row++) {
      const [ring, height] = [Math.sin((row + 0.5) * STEP), Math.cos((row + 0.5) * STEP)];
      // Grid nodes crowd together as the rows shorten, so their reach in longitude stays the same.
      const span = Math.min(ROWS, Math.ceil(reach / STEP / (kind === 'grid' ? 1 : ring / 1.5)));
      for (let at = middle - span; at <= middle + span; at++) {
        const column = (at + COLUMNS) % COLUMNS;
        const near = scale * (ring * (x * cosines[column] + y * sines[column]) + z * height);
        if (near <= nearness[row * COLUMNS + column]) continue;
        nearness[row * COLUMNS + column] = near;
        cells[row * COLUMNS + column] = node;
      }
    }
  }
  return cells;
}

/** With `focus`, only the halo and the cut edges that this part receives. `nearest` is the sources' `voronoiCells`. */
export function drawPartition(
  graphs: SphereGraphs,
  owners: Owners,
  name: GraphName,
  nearest: Int32Array,
  focus?: number,
): PartitionPicture {
  const { from, to } = ENDS[name];
  const { src, dst } = graphs.edges[name];
  const codes = Uint16Array.from(owners[from], (owner) => 2 * owner);
  const cut: number[] = [];
  for (let edge = 0; edge < src.length; edge++) {
    const receiver = owners[to][dst[edge]];
    if (receiver === owners[from][src[edge]] || receiver !== (focus ?? receiver)) continue;
    codes[src[edge]] |= 1;
    const drawnInReverse = name === 'mesh' && focus === undefined && src[edge] > dst[edge];
    if (!drawnInReverse) cut.push(edge);
  }
  const arcStride = Math.max(1, Math.ceil(cut.length / MAX_ARCS));
  const position = (kind: NodeKind, node: number): Float32Array =>
    graphs.nodes[kind].xyz.subarray(3 * node, 3 * node + 3);
  const arcs = cut
    .filter((_, at) => at % arcStride === 0)
    .flatMap((edge) => [...position(from, src[edge]), ...position(to, dst[edge])]);
  const cells = new Uint16Array(nearest.length);
  for (let pixel = 0; pixel < cells.length; pixel++) cells[pixel] = codes[nearest[pixel]];
  const centres = centresOf(graphs.nodes[to].xyz, owners[to], owners.parts);
  return { rows: ROWS, columns: COLUMNS, cells, arcs: Float32Array.from(arcs), arcStride, centres };
}

function centresOf(xyz: Float32Array, owners: Int32Array, parts: number): Float32Array {
  const sums = new Float64Array(3 * parts);
  const counts = new Int32Array(parts);
  owners.forEach((owner, node) => {
    counts[owner]++;
    for (let axis = 0; axis < 3; axis++) sums[3 * owner + axis] += xyz[3 * node + axis];
  });
  return Float32Array.from(sums, (sum, at) => sum / counts[Math.floor(at / 3)]);
}

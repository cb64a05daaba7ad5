import { argsort, take } from '../../compute/indices';
import { sum } from '../../support/collections';

/** Mesh nodes that are still together, numbered from 0, with the edges among them (one direction of each). */
export interface Region {
  nodes: Int32Array;
  xyz: Float32Array;
  /** Mesh edges into each node: the processor's work. */
  work: Int32Array;
  /** Grid nodes that follow each node: the encoder's and decoder's work. */
  followers: Int32Array;
  src: Int32Array;
  dst: Int32Array;
}

/** An excess of 10% in grid nodes counts as much as a cut that is 40% longer. */
const GRID_PENALTY = 4;

/** Of a division that cuts so many edges, and whose fullest side has `crowding` times its share of the grid. */
export const costOf = (cut: number, crowding: number): number => (1 + cut) * (1 + GRID_PENALTY * (crowding - 1));

/** The nodes in order of rising key, in runs whose work is in proportion to their `shares`. Each share gets a node. */
export function divideWork({ work }: Region, keys: Int32Array, shares: readonly number[]): Int32Array[] {
  const order = argsort(keys);
  const [total, parts] = [sum(work), sum(shares)];
  let [end, dealt, left] = [0, 0, 0];
  return shares.map((share) => {
    const start = end;
    dealt += share;
    left += (share / parts) * total;
    const most = order.length - (parts - dealt);
    for (; end < most && (dealt === parts || end < start + share || left > work[order[end]] / 2); end++) {
      left -= work[order[end]];
    }
    return order.subarray(start, end);
  });
}

export function subregion(region: Region, members: Int32Array): Region {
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

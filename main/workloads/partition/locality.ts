import { argsort } from '../../compute/indices';
import type { NodeSet } from './graphs';

const BITS = 12;
const CELLS = 1 << BITS;

/** Distance along the Hilbert curve through a square of CELLS × CELLS. */
function hilbert(column: number, row: number): number {
  let distance = 0;
  for (let half = CELLS >> 1, x = column, y = row; half > 0; half >>= 1) {
    const right = x & half ? 1 : 0;
    const up = y & half ? 1 : 0;
    distance += half * half * ((3 * right) ^ up);
    if (up) continue;
    const flip = right ? CELLS - 1 : 0;
    const turned = y ^ flip;
    y = x ^ flip;
    x = turned;
  }
  return distance;
}

/** Nodes along a Hilbert curve on each face of a cube, so that neighbours on the sphere are near in memory. */
export function localityOrder({ count, xyz }: NodeSet): Int32Array {
  const keys = new Int32Array(count);
  for (let node = 0; node < count; node++) {
    const at = 3 * node;
    let axis = Math.abs(xyz[at + 1]) > Math.abs(xyz[at]) ? 1 : 0;
    if (Math.abs(xyz[at + 2]) > Math.abs(xyz[at + axis])) axis = 2;
    const scale = (CELLS - 1) / 2 / Math.abs(xyz[at + axis]);
    const column = Math.floor(xyz[at + ((axis + 1) % 3)] * scale + CELLS / 2);
    const row = Math.floor(xyz[at + ((axis + 2) % 3)] * scale + CELLS / 2);
    keys[node] = (2 * axis + (xyz[at + axis] < 0 ? 1 : 0)) * CELLS * CELLS + hilbert(column, row);
  }
  return argsort(keys);
}

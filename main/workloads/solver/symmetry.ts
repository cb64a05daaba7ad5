/** Files often hold a product such as HᵀRH, whose triangles were rounded apart. The lower one then counts. */
const SYMMETRY_ROUNDINGS = 256;

/** Judges a pair of entries against their two diagonal entries, and the precision that they were stored in. */
export function nearlySymmetric(
  below: number,
  above: number,
  own: number,
  other: number,
  epsilon = Number.EPSILON,
): boolean {
  const gap = Math.abs(below - above);
  const allowed = SYMMETRY_ROUNDINGS * epsilon;
  // The smaller of the two settles nearly all pairs, with no root.
  if (gap <= allowed * Math.abs(own) && gap <= allowed * Math.abs(other)) return true;
  return gap <= allowed * Math.sqrt(Math.abs(own)) * Math.sqrt(Math.abs(other));
}

/** Whether each of the row-major `blocks` equals its transpose. */
export function isSymmetric(blocks: Float64Array, size: number): boolean {
  for (let base = 0; base < blocks.length; base += size * size) {
    for (let i = 1; i < size; i++) {
      for (let j = 0, below = base + i * size, above = base + i; j < i; j++, below++, above += size) {
        if (blocks[below] !== blocks[above]) return false;
      }
    }
  }
  return true;
}

/** Puts the mean of each pair of mirror entries in both places. */
export function averageTriangles(blocks: Float64Array, size: number): Float64Array {
  for (let base = 0; base < blocks.length; base += size * size) {
    for (let i = 1; i < size; i++) {
      for (let j = 0, below = base + i * size, above = base + i; j < i; j++, below++, above += size) {
        blocks[below] = blocks[above] = (blocks[below] + blocks[above]) / 2;
      }
    }
  }
  return blocks;
}

/** Puts each block's lower triangle in its upper one. Stops at a pair that is too far apart, and gives its places. */
export function mirrorLower(blocks: Float64Array, size: number, epsilon?: number): [number, number] | undefined {
  for (let base = 0; base < blocks.length; base += size * size) {
    for (let i = 1; i < size; i++) {
      const own = blocks[base + i * (size + 1)];
      for (let j = 0, below = base + i * size, above = base + i; j < i; j++, below++, above += size) {
        const other = blocks[base + j * (size + 1)];
        if (!nearlySymmetric(blocks[below], blocks[above], own, other, epsilon)) return [below, above];
        blocks[above] = blocks[below];
      }
    }
  }
  return undefined;
}

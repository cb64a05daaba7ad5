/** The high 32 bits of a 32 by 32 bit product. */
function highProduct(a: number, b: number): number {
  return Math.floor(((a >>> 16) * b + Math.floor(((a & 0xffff) * b) / 0x10000)) / 0x10000);
}

/** Philox4x32-10 of Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (2011). */
export function philox(counter: readonly number[], key: ArrayLike<number>): number[] {
  let [c0, c1, c2, c3] = counter.map((word) => word >>> 0);
  for (let round = 0; round < 10; round++) {
    [c0, c1, c2, c3] = [
      (highProduct(0xcd9e8d57, c2) ^ c1 ^ (key[0] + round * 0x9e3779b9)) >>> 0,
      Math.imul(0xcd9e8d57, c2) >>> 0,
      (highProduct(0xd2511f53, c0) ^ c3 ^ (key[1] + round * 0xbb67ae85)) >>> 0,
      Math.imul(0xd2511f53, c0) >>> 0,
    ];
  }
  return [c0, c1, c2, c3];
}

export function normalAt(index: number, stream: number, key: ArrayLike<number>): number {
  const [u, v] = philox([index, index / 2 ** 32, stream, 0], key).map((word) => ((word >>> 9) + 0.5) / 2 ** 23);
  return Math.sqrt(-2 * Math.log(u)) * Math.cos(2 * Math.PI * v);
}

/** Rows run from the north pole to the south pole, both included; columns run east from longitude 0. */
export interface Grid {
  height: number;
  width: number;
}

export function colatitude(row: number, height: number): number {
  return (Math.PI * row) / (height - 1);
}

/** Clenshaw-Curtis weights of the rows. They are symmetric about the equator and sum to 2. */
export function quadratureWeights(height: number): Float64Array {
  const n = height - 1;
  return Float64Array.from({ length: height }, (_, row) => {
    let series = 1;
    for (let i = 1; 2 * i <= n; i++) {
      series -= ((2 * i === n ? 1 : 2) * Math.cos(2 * i * colatitude(row, height))) / (4 * i * i - 1);
    }
    return ((row === 0 || row === n ? 1 : 2) * series) / n;
  });
}

/** The count L of degrees and of orders: 0 ≤ m ≤ l < L. */
export function truncation(height: number): number {
  return Math.ceil(height / 3);
}

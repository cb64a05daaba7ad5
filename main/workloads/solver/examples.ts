import type { DenseArray } from '../../formats/arrays';

/** The five-point Laplacian on a square of `side` × `side` inner points, and a source beside a sink. */
export function poissonProblem(side: number): { matrixMarket: string; source: DenseArray } {
  const entries: string[] = [];
  const values = new Float64Array(side * side);
  for (let row = 0; row < values.length; row++) {
    if (row >= side) entries.push(`${row + 1} ${row + 1 - side} -1`);
    if (row % side > 0) entries.push(`${row + 1} ${row} -1`);
    entries.push(`${row + 1} ${row + 1} 4`);
    const [x, y] = [row % side, Math.floor(row / side)].map((index) => (index + 1) / (side + 1));
    const bump = (centreX: number, centreY: number): number =>
      Math.exp(-((x - centreX) ** 2 + (y - centreY) ** 2) / 0.01);
    values[row] = (100 * (bump(0.3, 0.35) - 0.7 * bump(0.7, 0.65))) / (side + 1) ** 2;
  }
  const header = [
    '%%MatrixMarket matrix coordinate integer symmetric',
    `${values.length} ${values.length} ${entries.length}`,
  ];
  return { matrixMarket: [...header, ...entries, ''].join('\n'), source: { shape: [values.length], values } };
}

/**
 * The information matrix of a Kalman smoother whose state is a position and a velocity, driven by white acceleration.
 * The position is measured with noise, except during two gaps, where the error band widens.
 */
export function kalmanSmoother(steps: number): Record<'diagonal' | 'lower' | 'rhs', DenseArray> {
  const [interval, acceleration, measurementVariance, priorVariance] = [0.1, 0.3, 0.25, 100];
  let seed = 20_240_229;
  const uniform = (): number => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
  const normal = (): number => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());

  // The inverse of the process noise, Q⁻¹, and its products with the transition F = [1, interval; 0, 1].
  const [a, b, c] = [12 / interval ** 3, 6 / interval ** 2, 4 / interval].map((entry) => entry / acceleration);
  const [arriving, leaving, coupling] = [
    [a, -b, -b, c],
    [a, b, b, c],
    [-a, -b, b, c / 2],
  ];
  const [diagonal, lower, rhs] = [4 * steps, 4 * (steps - 1), 2 * steps].map((count) => new Float64Array(count));
  diagonal[0] = diagonal[3] = 1 / priorVariance;
  for (let step = 0; step < steps; step++) {
    for (let entry = 0; entry < 4 && step + 1 < steps; entry++) {
      diagonal[4 * step + entry] += leaving[entry];
      diagonal[4 * step + 4 + entry] += arriving[entry];
      lower[4 * step + entry] = coupling[entry];
    }
    const share = step / steps;
    if ((share > 0.3 && share < 0.42) || (share > 0.7 && share < 0.77)) continue;
    const position = 3 * Math.sin(0.35 * step * interval) + Math.sin(0.9 * step * interval);
    diagonal[4 * step] += 1 / measurementVariance;
    rhs[2 * step] = (position + Math.sqrt(measurementVariance) * normal()) / measurementVariance;
  }
  return {
    diagonal: { shape: [steps, 2, 2], values: diagonal },
    lower: { shape: [steps - 1, 2, 2], values: lower },
    rhs: { shape: [steps, 2], values: rhs },
  };
}

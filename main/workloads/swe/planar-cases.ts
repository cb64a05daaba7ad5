import { normalAt } from '../../compute/reference/philox';
import type { Grid } from './grid';

const CORRELATION_LENGTH = 0.1;
const AMPLITUDE = 0.2;
/** Higher wavenumbers have amplitudes below rounding. */
const HIGHEST_WAVENUMBER = 20;
const BUMP = { height: 0.1, width: 0.05 };

/** (h, u, v) at rest on the periodic unit square, whose first axis is x. */
function atRest({ height, width }: Grid, depthsAt: (x: number) => (column: number) => number): Float64Array {
  const values = new Float64Array(3 * height * width);
  for (let row = 0; row < height; row++) {
    const depth = depthsAt(row / height);
    for (let column = 0; column < width; column++) values[row * width + column] = depth(column);
  }
  return values;
}

export function planarBump(grid: Grid): Float64Array {
  return atRest(grid, (x) => (column) => {
    const squared = (x - 0.5) ** 2 + (column / grid.width - 0.5) ** 2;
    return 1 + BUMP.height * Math.exp(-squared / (2 * BUMP.width ** 2));
  });
}

/** A depth of 1 plus a Gaussian random field. One key gives the same field on every grid that resolves it. */
export function planarRandom(grid: Grid, key: Int32Array): Float64Array {
  const highest = Math.min(HIGHEST_WAVENUMBER, (grid.height - 1) >> 1, (grid.width - 1) >> 1);
  const columns = Array.from({ length: highest + 1 }, (_, ky) => ({
    waves: Array.from({ length: 2 * highest + 1 }, (_, at) => randomWave(at - highest, ky, key)),
    cosines: Float64Array.from({ length: grid.width }, (_, j) => Math.cos((2 * Math.PI * ky * j) / grid.width)),
    sines: Float64Array.from({ length: grid.width }, (_, j) => Math.sin((2 * Math.PI * ky * j) / grid.width)),
  }));
  return atRest(grid, (x) => {
    const depths = new Float64Array(grid.width).fill(1);
    for (const { waves, cosines, sines } of columns) {
      const real = waves.reduce((sum, { size, kx, phase }) => sum + size * Math.cos(2 * Math.PI * kx * x + phase), 0);
      const imaginary = waves.reduce(
        (sum, { size, kx, phase }) => sum + size * Math.sin(2 * Math.PI * kx * x + phase),
        0,
      );
      for (let j = 0; j < grid.width; j++) depths[j] += real * cosines[j] - imaginary * sines[j];
    }
    return (column) => depths[column];
  });
}

/** One wave of the half spectrum ky ≥ 0, where each with ky > 0 stands for its conjugate as well. */
function randomWave(kx: number, ky: number, key: Int32Array): { kx: number; size: number; phase: number } {
  const [real, imaginary] = [0, 1].map(
    (part) => Math.SQRT1_2 * normalAt(2 * (kx + HIGHEST_WAVENUMBER) + part, ky, key),
  );
  const spectrum =
    2 * Math.PI * CORRELATION_LENGTH ** 2 * Math.exp(-((Math.PI * CORRELATION_LENGTH) ** 2) * (kx * kx + ky * ky));
  const copies = ky > 0 ? 2 : Number(kx !== 0);
  return { kx, size: copies * AMPLITUDE * spectrum * Math.hypot(real, imaginary), phase: Math.atan2(imaginary, real) };
}

import { sum } from '../../support/collections';
import { type Grid, colatitude, quadratureWeights, truncation } from './grid';
import { RADIUS } from './planet';

/** The poles of the great circles that are tried lie this far apart. */
const SPACING = Math.PI / 24;
const SAMPLES = 96;
/** With this many degrees a wave gains half of a jet's excess speed. Fitted to where Galewsky's jet blows up. */
const TRAPPING_DEGREES = 150;

/** A great circle, by the colatitude and longitude of its northern pole. */
interface Circle {
  tilt: number;
  turn: number;
}

function* circles(): Generator<Circle> {
  for (let tilt = 0; tilt < (Math.PI + SPACING) / 2; tilt += SPACING) {
    const count = Math.max(1, Math.ceil((2 * Math.PI * Math.sin(tilt)) / SPACING));
    for (let at = 0; at < count; at++) yield { tilt, turn: (2 * Math.PI * at) / count };
  }
}

function meanWaveSpeed(geopotential: Float64Array, { height, width }: Grid, { tilt, turn }: Circle): number {
  let total = 0;
  for (let at = 0; at < SAMPLES; at++) {
    const [cosine, sine] = [Math.cos((2 * Math.PI * at) / SAMPLES), Math.sin((2 * Math.PI * at) / SAMPLES)];
    const row = Math.round((Math.acos(-cosine * Math.sin(tilt)) / Math.PI) * (height - 1));
    const longitude = 2 * Math.PI + turn + Math.atan2(sine, cosine * Math.cos(tilt));
    total += Math.sqrt(geopotential[row * width + (Math.round((longitude / (2 * Math.PI)) * width) % width)]);
  }
  return total / SAMPLES;
}

/** By Stokes' theorem, the mean wind along a circle follows from the vorticity on either side of it. */
function meanWind(vorticity: Float64Array, { height, width }: Grid): (circle: Circle) => number {
  const weights = quadratureWeights(height);
  const sums = new Float64Array(height * (width + 1));
  vorticity.forEach((value, at) => {
    const place = at + Math.floor(at / width);
    sums[place + 1] = sums[place] + value;
  });
  const upTo = (row: number, longitude: number): number => {
    const columns = Math.ceil((longitude / (2 * Math.PI)) * width);
    const turns = Math.floor(columns / width);
    return turns * sums[row * (width + 1) + width] + sums[row * (width + 1) + columns - turns * width];
  };
  return ({ tilt, turn }) => {
    const excess = weights.reduce((total, weight, row) => {
      const reach = -1 / (Math.tan(colatitude(row, height)) * Math.tan(tilt));
      const half = row === height - 1 ? 0 : Math.acos(Math.max(-1, Math.min(1, reach)));
      return total + weight * (2 * (upTo(row, turn + half) - upTo(row, turn - half)) - upTo(row, 2 * Math.PI));
    }, 0);
    return (RADIUS * Math.abs(excess)) / (2 * width);
  };
}

/** The largest mean of √Φ and of the wind along a circle of latitude. */
function fastestAlongLatitudes(fields: Float64Array, { height, width }: Grid): number {
  const weights = quadratureWeights(height);
  const meanOf = (row: number): number => sum(fields.subarray(row * width, (row + 1) * width)) / width;
  const shares = weights.map((weight, row) => weight * meanOf(height + row));
  const globalMean = sum(shares) / 2;
  let [fastest, northOfRow] = [0, 0];
  for (let row = 0; row < height - 1; row++) {
    const share = shares[row] - weights[row] * globalMean;
    const wind = row === 0 ? 0 : (RADIUS * (northOfRow + share / 2)) / Math.sin(colatitude(row, height));
    fastest = Math.max(fastest, Math.sqrt(meanOf(row)) + Math.abs(wind));
    northOfRow += share;
  }
  return fastest;
}

/**
 * The speed in m/s of the fastest gravity wave on [3, height, width] fields. The shortest waves of a truncation run
 * round great circles, at the mean of √Φ and of the wind along the way. A jet traps some, the more so the shorter
 * they are.
 */
export function fastestWave(fields: Float64Array, grid: Grid): number {
  const points = grid.height * grid.width;
  const windAlong = meanWind(fields.subarray(points, 2 * points), grid);
  const free = Math.max(...Array.from(circles(), (circle) => meanWaveSpeed(fields, grid, circle) + windAlong(circle)));
  const trapped = truncation(grid.height) / (truncation(grid.height) + TRAPPING_DEGREES);
  return free + trapped * Math.max(0, fastestAlongLatitudes(fields, grid) - free);
}

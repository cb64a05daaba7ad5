import { type Grid, colatitude } from './grid';
import { DEPTH_AMPLITUDE, GRAVITY, MEAN_DEPTH, RADIUS, ROTATION } from './planet';

/** Geopotential and vorticity along one latitude. None of these flows diverges at the start. */
type Row = (longitude: number) => [geopotential: number, vorticity: number];

const JET = { south: Math.PI / 7, north: Math.PI / 2 - Math.PI / 7, peak: 80 };
const STEADY_WIND = (2 * Math.PI * RADIUS) / (12 * 86_400);
const HAURWITZ = { rate: 7.848e-6, wavenumber: 4, depth: 8000 };

function simpson(integrand: (x: number) => number, from: number, to: number): number {
  const intervals = 400;
  const step = (to - from) / intervals;
  let sum = integrand(from) + integrand(to);
  for (let at = 1; at < intervals; at++) sum += (at % 2 ? 4 : 2) * integrand(from + at * step);
  return (sum * step) / 3;
}

function jetWind(latitude: number): number {
  const { south, north, peak } = JET;
  if (latitude <= south || latitude >= north) return 0;
  return peak * Math.exp(4 / (north - south) ** 2 + 1 / ((latitude - south) * (latitude - north)));
}

/** −dΦ/dφ in gradient-wind balance with the jet. */
function jetSlope(latitude: number): number {
  const wind = jetWind(latitude);
  return wind * (2 * ROTATION * RADIUS * Math.sin(latitude) + wind * Math.tan(latitude));
}

/** Galewsky, Scott and Polvani, Tellus 56A (2004): a balanced, unstable jet, 10 km deep on average, with a bump. */
function galewsky(): (latitude: number) => Row {
  const { south, north } = JET;
  // By parts: the fall at each latitude lowers the share (1 − sin φ)/2 of the sphere that lies north of it.
  const southern = GRAVITY * MEAN_DEPTH + simpson((at) => (jetSlope(at) * (1 - Math.sin(at))) / 2, south, north);
  return (latitude) => {
    const balanced = southern - simpson(jetSlope, south, Math.min(Math.max(latitude, south), north));
    const wind = jetWind(latitude);
    const shear = (2 * latitude - south - north) / ((latitude - south) * (latitude - north)) ** 2;
    const vorticity = wind === 0 ? 0 : (wind * (Math.tan(latitude) + shear)) / RADIUS;
    const bump = GRAVITY * DEPTH_AMPLITUDE * Math.cos(latitude) * Math.exp(-225 * (Math.PI / 4 - latitude) ** 2);
    return (longitude) => [balanced + bump * Math.exp(-9 * (longitude - Math.PI) ** 2), vorticity];
  };
}

/** Williamson et al. (1992), case 2: solid rotation in geostrophic balance, which never changes. */
function steadyFlow(latitude: number): Row {
  const sine = Math.sin(latitude);
  const geopotential = 2.94e4 - (RADIUS * ROTATION * STEADY_WIND + STEADY_WIND ** 2 / 2) * sine ** 2;
  return () => [geopotential, (2 * STEADY_WIND * sine) / RADIUS];
}

/** Williamson et al. (1992), case 6: a Rossby-Haurwitz wave, which travels east. */
function haurwitzWave(latitude: number): Row {
  const { rate, wavenumber: n, depth } = HAURWITZ;
  const [sine, c] = [Math.sin(latitude), Math.cos(latitude)];
  const zonal =
    (rate * (2 * ROTATION + rate) * c * c) / 2 +
    (rate ** 2 * c ** (2 * n - 2) * ((n + 1) * c ** 4 + (2 * n * n - n - 2) * c * c - 2 * n * n)) / 4;
  const first =
    (2 * (ROTATION + rate) * rate * c ** n * (n * n + 2 * n + 2 - (n + 1) ** 2 * c * c)) / ((n + 1) * (n + 2));
  const second = (rate ** 2 * c ** (2 * n) * ((n + 1) * c * c - n - 2)) / 4;
  return (longitude) => [
    GRAVITY * depth + RADIUS ** 2 * (zonal + first * Math.cos(n * longitude) + second * Math.cos(2 * n * longitude)),
    rate * sine * (2 - (n + 1) * (n + 2) * c ** n * Math.cos(n * longitude)),
  ];
}

const ANALYTIC_CASES = { galewsky, williamson2: () => steadyFlow, williamson6: () => haurwitzWave };

/** [3, height, width] geopotential, vorticity and divergence. */
export function analyticState(name: keyof typeof ANALYTIC_CASES, grid: Grid): Float64Array {
  const { height, width } = grid;
  const values = new Float64Array(3 * height * width);
  const rowAt = ANALYTIC_CASES[name]();
  for (let row = 0; row < height; row++) {
    const valuesAt = rowAt(Math.PI / 2 - colatitude(row, height));
    for (let column = 0, at = row * width; column < width; column++, at++) {
      [values[at], values[height * width + at]] = valuesAt((2 * Math.PI * column) / width);
    }
  }
  return values;
}

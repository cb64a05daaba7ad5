import { FACTOR, FACTOR_COUNT, RING_MULTIPLE } from '../../compute/fused/swe/legendre';
import { colatitude, quadratureWeights, truncation } from './grid';
import { RADIUS, ROTATION } from './planet';

// The tables of the spherical harmonic transform, in the layouts of compute/fused/swe/legendre.ts.

/** Values that are smaller add nothing, and would be slow subnormal numbers in float32 products. */
const NEGLIGIBLE = 1e-20;

const northernRows = (height: number): number => Math.ceil(height / 2);

export function ringCount(height: number): number {
  return RING_MULTIPLE * Math.ceil(northernRows(height) / RING_MULTIPLE);
}

/** cos θ · P(l) = ε(l + 1) · P(l + 1) + ε(l) · P(l − 1). */
const epsilon = (l: number, m: number): number => Math.sqrt(Math.abs((l * l - m * m) / (4 * l * l - 1)));

/** Orthonormal Legendre functions over sin θ. At the pole, where that is infinite for m = 0, the functions themselves. */
export function legendreTable(height: number, table: Float32Array | Float64Array): Float32Array | Float64Array {
  const [orders, rings, rows] = [truncation(height), ringCount(height), northernRows(height)];
  const sines = Float64Array.from({ length: rows }, (_, row) => Math.sin(colatitude(row, height)));
  const cosines = Float64Array.from({ length: rows }, (_, row) => Math.cos(colatitude(row, height)));
  for (let m = 0, norm = 1 / Math.sqrt(4 * Math.PI); m < orders; m++, norm *= Math.sqrt((2 * m + 1) / (2 * m))) {
    const current = sines.map((sine) => (sine === 0 && m === 0 ? norm : norm * sine ** (m - 1)));
    const previous = new Float64Array(rows);
    for (let l = m; l <= orders; l++) {
      const [here, next, start] = [epsilon(l, m), epsilon(l + 1, m), (m * (orders + 1) + l) * rings];
      for (let row = 0; row < rows; row++) {
        const value = current[row];
        table[start + row] = Math.abs(value) < NEGLIGIBLE ? 0 : value;
        current[row] = (cosines[row] * value - here * previous[row]) / next;
        previous[row] = value;
      }
    }
  }
  return table;
}

export const laplacian = (l: number): number => (-l * (l + 1)) / RADIUS ** 2;

export function spectralFactors(orders: number): Float64Array {
  const factors = new Float64Array(FACTOR_COUNT * orders * (orders + 1));
  const plane = orders * (orders + 1);
  for (let m = 0; m < orders; m++) {
    for (let l = m, at = m * (orders + 1) + m; l <= orders; l++, at++) {
      factors[FACTOR.above * plane + at] = l * epsilon(l + 1, m);
      factors[FACTOR.below * plane + at] = (l + 1) * epsilon(l, m);
      factors[FACTOR.order * plane + at] = m;
      factors[FACTOR.potential * plane + at] = l === 0 ? 0 : 1 / (laplacian(l) * RADIUS);
      factors[FACTOR.laplacian * plane + at] = laplacian(l);
      factors[FACTOR.north * plane + at] = 1;
      factors[FACTOR.south * plane + at] = (l + m) % 2 ? -1 : 1;
    }
  }
  return factors;
}

/** Scalars take the sin θ that the table lacks. A wind of order 0 vanishes at the pole. */
function ringScales(height: number, weight: (m: number, row: number) => number, vectorUnit: number): Float64Array {
  const [orders, rings] = [truncation(height), ringCount(height)];
  const scales = new Float64Array(2 * orders * rings);
  for (let m = 0; m < orders; m++) {
    for (let row = 0; row < northernRows(height); row++) {
      const singular = m === 0 && row === 0;
      scales[m * rings + row] = weight(m, row) * (singular ? 1 : Math.sin(colatitude(row, height)));
      scales[(orders + m) * rings + row] = singular ? 0 : weight(m, row) * vectorUnit;
    }
  }
  return scales;
}

/** Each order above 0 stands for its conjugate as well. */
export function synthesisScales(height: number): Float64Array {
  return ringScales(height, (m) => (m === 0 ? 1 : 2), 1);
}

/** Quadrature over `points` longitudes, and the 1/a of div and curl. A row on the equator is met in both hemispheres. */
export function analysisScales(height: number, points: number): Float64Array {
  const weights = quadratureWeights(height);
  const weight = (_: number, row: number): number =>
    (weights[row] * (2 * row === height - 1 ? 1 : 2) * Math.PI) / points;
  return ringScales(height, weight, 1 / RADIUS);
}

export function coriolis(height: number): Float64Array {
  return Float64Array.from(rowOfLatitude(height), (row) => 2 * ROTATION * Math.cos(colatitude(row, height)));
}

/** The grid row of each [hemisphere, ring]. Padding rings, whose scales are zero, name a pole. */
export function rowOfLatitude(height: number): Int32Array {
  const rings = ringCount(height);
  return Int32Array.from({ length: 2 * rings }, (_, at) => {
    const row = at % rings < northernRows(height) ? at % rings : 0;
    return at < rings ? row : height - 1 - row;
  });
}

/** The [hemisphere, ring] of each grid row. */
export function latitudeOfRow(height: number): Int32Array {
  return Int32Array.from({ length: height }, (_, row) =>
    row < northernRows(height) ? row : ringCount(height) + height - 1 - row,
  );
}

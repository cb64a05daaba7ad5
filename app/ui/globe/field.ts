import { interpolateRdBu, interpolateViridis } from 'd3-scale-chromatic';
import { type Shader, toPixels } from './raster';

export interface Field {
  /** [height, width] */
  values: ArrayLike<number>;
  height: number;
  width: number;
  /**
   * `solver`: rows from the north pole, columns from longitude 0. `graph`: rows from the south pole, columns from one
   * step east of −180°. `plane`: the periodic unit square, with x along the rows' index.
   */
  layout: 'solver' | 'graph' | 'plane';
}

export interface ColourScale {
  kind: 'sequential' | 'diverging';
  low: number;
  high: number;
}

/** A diverging scale is white at zero. A field without variation gets a range, so that it has a colour. */
export function colourScale(kind: ColourScale['kind'], low: number, high: number): ColourScale {
  const reach = Math.max(Math.abs(low), Math.abs(high)) || 1;
  if (kind === 'diverging') return { kind, low: -reach, high: reach };
  return high > low ? { kind, low, high } : { kind, low: low - reach / 100, high: high + reach / 100 };
}

const SHADES = 256;
const shades = Array.from({ length: SHADES }, (_, at) => at / (SHADES - 1));

/** Both keep their order under the common kinds of colour blindness. */
export const RAMPS = {
  sequential: toPixels(shades.map(interpolateViridis)),
  diverging: toPixels(shades.map((share) => interpolateRdBu(1 - share))),
};

/** Bilinear interpolation at (latitude, longitude) in radians, or on the plane at (x, y). */
export function interpolator({ values, height, width, layout }: Field): (first: number, second: number) => number {
  const plane = layout === 'plane';
  const rowScale = plane ? height : ((layout === 'graph' ? 1 : -1) * (height - 1)) / Math.PI;
  const rowShift = plane ? 0 : (height - 1) / 2;
  const columnScale = plane ? width : width / (2 * Math.PI);
  // Whole turns keep the column positive, so that truncation rounds down.
  const columnShift = 4 * width + (layout === 'graph' ? width / 2 - 1 : 0);
  return (first, second) => {
    const row = first * rowScale + rowShift;
    const column = second * columnScale + columnShift;
    const top = row | 0;
    const left = (column | 0) % width;
    const right = left + 1 < width ? left + 1 : 0;
    const upper = top * width;
    const lower = top + 1 < height ? upper + width : plane ? 0 : upper;
    const across = column - (column | 0);
    const above = values[upper + left] + across * (values[upper + right] - values[upper + left]);
    const below = values[lower + left] + across * (values[lower + right] - values[lower + left]);
    return above + (row - top) * (below - above);
  };
}

export function fieldShader(field: Field, { kind, low, high }: ColourScale): Shader {
  const valueAt = interpolator(field);
  const ramp = RAMPS[kind];
  const gain = SHADES / (high - low);
  return (first, second) => {
    const shade = (valueAt(first, second) - low) * gain;
    return ramp[shade >= SHADES ? SHADES - 1 : shade > 0 ? shade | 0 : 0];
  };
}

import type { Reals } from '../../compute/dtype';
import { sum } from '../../support/collections';
import { UserError } from '../../support/errors';
import { formatBytes } from '../../support/units';
import type { Grid } from './grid';

const USUAL_FRAMES = 100;
const USUAL_BYTES = 48 * 1024 ** 2;
const MAX_BYTES = 1024 ** 3;

/** What a run reports once, under the name `simulation`. */
export interface SimulationSetup {
  case: string;
  geometry: 'sphere' | 'plane';
  height: number;
  width: number;
  dt: number;
  steps: number;
  /** The first field over this is the depth. */
  gravity: number;
  device: string;
}

/** What a run reports for each frame, under the name `frame`. The lists are by field. */
export interface FrameRecord {
  index: number;
  step: number;
  time: number;
  minima: number[];
  maxima: number[];
  /** The relative change of total mass since the start. */
  massDrift: number;
}

export const frameName = (index: number): string => `frame-${String(index).padStart(5, '0')}.safetensors`;

/** The steps at which frames are kept: the start, the end and evenly between. */
export function frameSteps(steps: number, { height, width }: Grid, asked?: number): number[] {
  const bytes = 3 * height * width * Float32Array.BYTES_PER_ELEMENT;
  const count = Math.min(steps, asked ?? Math.min(USUAL_FRAMES, Math.max(2, Math.floor(USUAL_BYTES / bytes))));
  if ((count + 1) * bytes > MAX_BYTES) {
    throw new UserError(
      `${count} frames of ${height}x${width} take ${formatBytes((count + 1) * bytes)}; the limit is ` +
        `${formatBytes(MAX_BYTES)}. Keep at most ${Math.floor(MAX_BYTES / bytes) - 1} frames.`,
    );
  }
  return Array.from({ length: count + 1 }, (_, index) => (index === 0 ? 0 : Math.round((index * steps) / count)));
}

/** The range of each of three fields. NaN anywhere in a field makes both ends NaN. */
export function extremes(values: ArrayLike<number>): Pick<FrameRecord, 'minima' | 'maxima'> {
  const points = values.length / 3;
  const [minima, maxima] = [Infinity, -Infinity].map((start) => [start, start, start]);
  for (let field = 0; field < 3; field++) {
    for (let at = field * points; at < (field + 1) * points; at++) {
      minima[field] = Math.min(minima[field], values[at]);
      maxima[field] = Math.max(maxima[field], values[at]);
    }
  }
  return { minima, maxima };
}

/** The weighted sum of the first field, row by row. */
export function totalMass(values: Reals, width: number, rowWeights: Float64Array): number {
  return sum(rowWeights.map((weight, row) => weight * sum(values.subarray(row * width, (row + 1) * width))));
}

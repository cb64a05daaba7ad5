import { encodeSafetensors, requireTensor, toFloat32, type TensorFile } from '../../formats/safetensors';
import { UserError } from '../../support/errors';
import type { Grid } from '../swe/grid';
import { CHANNELS } from './parameters';
import type { FrameSink } from './rollout';

export const FORECAST_FILE = 'forecast.safetensors';
const FORMAT_VERSION = 1;
/** Later frames are left out. */
const MAX_BYTES = 512 * 1024 ** 2;

/** Collects a roll-out as `truth` and `prediction`, each [times, 3, H, W] with row 0 at the north pole. */
export class ForecastWriter {
  private readonly shape: number[];
  private readonly fields: Float32Array[];

  constructor({ height, width }: Grid, steps: number) {
    const frame = CHANNELS * height * width;
    const frames = Math.max(1, Math.min(steps + 1, Math.floor(MAX_BYTES / (8 * frame))));
    this.shape = [frames, CHANNELS, height, width];
    this.fields = [new Float32Array(frames * frame), new Float32Array(frames * frame)];
  }

  /** From GraphCast's node order, which starts at the south pole and just east of −180°, to the solver's. */
  add: FrameSink = (step, ...states) => {
    const [frames, , height, width] = this.shape;
    if (step >= frames) return;
    states.forEach((state, index) => {
      for (let channel = 0, at = step * state.length; channel < CHANNELS; channel++) {
        for (let row = height - 1; row >= 0; row--) {
          for (let column = 0; column < width; column++) {
            const node = row * width + ((column + (width >> 1) + width - 1) % width);
            this.fields[index][at++] = state[node * CHANNELS + channel];
          }
        }
      }
    });
  };

  encode(secondsPerStep: number, trainedSteps: number): Uint8Array {
    const { shape, fields } = this;
    return encodeSafetensors(
      ['truth', 'prediction'].map((name, index) => [name, { dtype: 'F32', shape, data: fields[index] }]),
      { format_version: `${FORMAT_VERSION}`, dt: `${secondsPerStep}`, step: `${trainedSteps}` },
    );
  }
}

/** One channel of a forecast, thinned for display. Each field is [times, height, width]. */
export interface Forecast extends Grid {
  times: number;
  secondsPerStep: number;
  trainedSteps: number;
  truth: Float32Array;
  prediction: Float32Array;
}

export function decodeForecast(file: TensorFile, path: string, channel: number, mostRows: number): Forecast {
  if (Number(file.metadata.format_version) !== FORMAT_VERSION) {
    throw new UserError(`${path} has forecast format ${file.metadata.format_version}. Open it with a newer Slipway.`);
  }
  const [times, , rows, columns] = requireTensor(file, 'truth', path).shape;
  const height = Math.min(rows, mostRows);
  const width = Math.round((columns * height) / rows);
  const thin = (name: string): Float32Array => {
    const values = toFloat32(requireTensor(file, name, path));
    return new Float32Array(times * height * width).map((_, at) => {
      const plane = Math.floor(at / (height * width)) * CHANNELS + channel;
      const row = Math.round(((Math.floor(at / width) % height) * (rows - 1)) / (height - 1));
      return values[(plane * rows + row) * columns + Math.floor(((at % width) * columns) / width)];
    });
  };
  const [secondsPerStep, trainedSteps] = [Number(file.metadata.dt), Number(file.metadata.step)];
  return { times, height, width, secondsPerStep, trainedSteps, truth: thin('truth'), prediction: thin('prediction') };
}

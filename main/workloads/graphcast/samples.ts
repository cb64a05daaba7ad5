import type { Graph } from '../../compute/graph';
import { persistent, type Tensor } from '../../compute/tensor';
import { readSafetensors, requireTensor } from '../../formats/safetensors';
import { UserError } from '../../support/errors';
import type { Grid } from '../swe/grid';
import type { Sampler } from '../swe/sampler';
import { CHANNELS } from './parameters';
import { checkedValues } from './weights-file';

/** Each is [grid nodes, 3]. */
export interface Pair<Values = Tensor> {
  input: Values;
  target: Values;
}

export type FixedSample = Pair<Float64Array> & Grid;

/** Records the making of one sample, which depends on the key alone, into `out`. */
export type SampleSource = (graph: Graph, key: Tensor, out: Pair) => void;

/** Of each channel, in SI units. */
export interface Normalisation {
  mean: Float64Array;
  deviation: Float64Array;
}

/** The mean and the unbiased deviation of each column of [nodes, 3], with no weighting by area. */
export function statisticsOf(values: ArrayLike<number>): Normalisation {
  const nodes = values.length / CHANNELS;
  const [mean, squares] = [new Float64Array(CHANNELS), new Float64Array(CHANNELS)];
  for (let at = 0; at < values.length; at++) mean[at % CHANNELS] += values[at] / nodes;
  for (let at = 0; at < values.length; at++) squares[at % CHANNELS] += (values[at] - mean[at % CHANNELS]) ** 2;
  return { mean, deviation: squares.map((sum) => Math.sqrt(sum / (nodes - 1))) };
}

/** The normalisation on the device. */
export class Scaling {
  readonly mean: Tensor;
  readonly deviation: Tensor;

  constructor(real: 'float32' | 'float64') {
    this.mean = persistent('channel means', real, [CHANNELS]);
    this.deviation = persistent('channel deviations', real, [CHANNELS]);
  }

  normalise(graph: Graph, physical: Tensor, out?: Tensor): Tensor {
    return graph.div(graph.sub(physical, this.mean), this.deviation, out);
  }

  physical(graph: Graph, normalised: Tensor): Tensor {
    return graph.fma(normalised, this.deviation, this.mean);
  }
}

export const solvedSamples =
  (sampler: Sampler, scaling: Scaling): SampleSource =>
  (graph, key, { input, target }) => {
    const state = sampler.draw(graph, key);
    scaling.normalise(graph, sampler.toGrid(graph, state), input);
    scaling.normalise(graph, sampler.toGrid(graph, sampler.advance(graph, state)), target);
  };

export const dummySamples: SampleSource = (graph, key, { input, target }) => {
  graph.randomNormal(input, key, 0);
  graph.randomNormal(target, key, 1);
};

export function fixedSamples(sample: FixedSample, real: 'float32' | 'float64'): SampleSource {
  const shape = [sample.height * sample.width, CHANNELS];
  const input = persistent('fixed input', real, shape, sample.input);
  const target = persistent('fixed target', real, shape, sample.target);
  return (graph, _, out) => {
    graph.copy(input, out.input);
    graph.copy(target, out.target);
  };
}

/** Reads `input` and `target`, each [3, H, W] or a batch of one such. */
export async function readSample(path: string): Promise<FixedSample> {
  const file = await readSafetensors(path);
  const { shape } = requireTensor(file, 'input', path);
  const [height, width] = shape.slice(-2);
  if (shape.length < 3) throw new UserError(`${path}: "input" has shape [${shape.join(', ')}]. It must be [3, H, W].`);
  const wanted = [...(shape.length > 3 ? [1] : []), CHANNELS, height, width];
  const byNode = (name: string): Float64Array => {
    const values = checkedValues(requireTensor(file, name, path), wanted, name, path);
    return values.map((_, at) => values[(at % CHANNELS) * height * width + Math.floor(at / CHANNELS)]);
  };
  return { height, width, input: byNode('input'), target: byNode('target') };
}

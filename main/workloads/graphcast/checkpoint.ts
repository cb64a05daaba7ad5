import { type Reals } from '../../compute/dtype';
import { encodeSafetensors, requireTensor, toFloat64, storedReals } from '../../formats/safetensors';
import type { StoredTensor, TensorFile } from '../../formats/safetensors';
import { UserError } from '../../support/errors';
import { loadYaml } from '../../support/yaml';
import { configSchema, type Config } from './config-schema';
import type { Problem } from './model';
import { CHANNELS, type ParameterTable } from './parameters';
import type { EpochRecord } from './records';
import type { Normalisation } from './samples';
import type { OptimiserState } from './trainer';
import { checkedValues, namedTensors, readFlat } from './weights-file';

export const CHECKPOINT_FILE = 'checkpoint.safetensors';
export const MODEL_FILE = 'model.safetensors';
const FORMAT_VERSION = 1;

/** What has happened so far. Samples depend only on the seed and their number, so this is the random state too. */
export interface History {
  losses: number[];
  epochs: EpochRecord[];
}

export interface Checkpoint extends OptimiserState, History {
  normalisation?: Normalisation;
}

function modelTensors(table: ParameterTable, weights: Reals, normalisation?: Normalisation): [string, StoredTensor][] {
  const statistics = Object.entries({ ...normalisation }).map(([name, values]): [string, StoredTensor] => [
    `normalisation.${name}`,
    storedReals(values),
  ]);
  return [...namedTensors(table, 'weight', weights), ...statistics];
}

const EPOCH_COLUMNS = 7;

function epochRow({ step, rate, seconds, trainingLoss, validation }: EpochRecord): number[] {
  const { loss = NaN, mean = NaN, copy = NaN } = validation ?? {};
  return [step, rate, seconds, trainingLoss, loss, mean, copy];
}

function epochsOf(rows: Float64Array): EpochRecord[] {
  return Array.from({ length: rows.length / EPOCH_COLUMNS }, (_, epoch) => {
    const [step, rate, seconds, trainingLoss, loss, mean, copy] = rows.subarray(epoch * EPOCH_COLUMNS);
    return {
      epoch,
      step,
      rate,
      seconds,
      trainingLoss,
      validation: Number.isNaN(loss) ? undefined : { loss, mean, copy },
    };
  });
}

/** Weights load whatever these are, but they and their normalisation suit only the ones that they were trained on. */
export const trainedOn = ({ graphs, config }: Problem): string =>
  `a ${graphs.height}x${graphs.width} grid, ${graphs.nodes.mesh.count} mesh nodes and data.dt=${config.data.dt}`;

const metadataOf = (problem: Problem): Record<string, string> => ({
  format_version: `${FORMAT_VERSION}`,
  config: JSON.stringify(problem.config),
  trained_on: trainedOn(problem),
});

/** The weights and the normalisation that they expect. */
export function encodeModel(problem: Problem, { weights, normalisation }: Checkpoint): Uint8Array {
  return encodeSafetensors(modelTensors(problem.table, weights, normalisation), metadataOf(problem));
}

export function encodeCheckpoint(problem: Problem, checkpoint: Checkpoint): Uint8Array {
  const { table } = problem;
  const { weights, first, second, normalisation, losses, epochs } = checkpoint;
  return encodeSafetensors(
    [
      ...modelTensors(table, weights, normalisation),
      ...namedTensors(table, 'adam.first', first),
      ...namedTensors(table, 'adam.second', second),
      ['losses', storedReals(Float64Array.from(losses))],
      ['epochs', storedReals(Float64Array.from(epochs.flatMap(epochRow)), [epochs.length, EPOCH_COLUMNS])],
    ],
    { ...metadataOf(problem), step: `${losses.length}` },
  );
}

export function normalisationIn(file: TensorFile, path: string): Normalisation | undefined {
  if (!file.tensors.has('normalisation.mean')) return undefined;
  const read = (name: string): Float64Array => checkedValues(requireTensor(file, name, path), [CHANNELS], name, path);
  const [mean, deviation] = [read('normalisation.mean'), read('normalisation.deviation')];
  if (deviation.every((value) => value > 0)) return { mean, deviation };
  throw new UserError(`${path}: "normalisation.deviation" is [${deviation.join(', ')}]. Each must be positive.`);
}

/** The configuration that a checkpoint was made with. A resumed run keeps it, even if its file has been edited. */
export function configIn({ metadata }: TensorFile, path: string): Config {
  if (Number(metadata.format_version) !== FORMAT_VERSION) {
    throw new UserError(
      `${path} has checkpoint format ${metadata.format_version}; this Slipway reads ${FORMAT_VERSION}.`,
    );
  }
  return loadYaml(path, metadata.config ?? '', configSchema);
}

export function decodeCheckpoint(file: TensorFile, path: string, table: ParameterTable): Checkpoint {
  const [weights, first, second] = ['weight', 'adam.first', 'adam.second'].map((prefix) =>
    readFlat(file, path, table, prefix),
  );
  const losses = [...toFloat64(requireTensor(file, 'losses', path))];
  const epochs = epochsOf(toFloat64(requireTensor(file, 'epochs', path)));
  return { weights, first, second, losses, epochs, normalisation: normalisationIn(file, path) };
}

export const isFiniteState = ({ weights, first, second }: OptimiserState): boolean =>
  [weights, first, second].every((values) => values.every(Number.isFinite));

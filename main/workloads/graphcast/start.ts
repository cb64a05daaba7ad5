import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Reals } from '../../compute/dtype';
import { readSafetensors } from '../../formats/safetensors';
import { UserError } from '../../support/errors';
import { CHECKPOINT_FILE, MODEL_FILE, normalisationIn, trainedOn } from './checkpoint';
import type { Config } from './config-schema';
import type { Problem } from './model';
import { parameterTable, type ParameterTable } from './parameters';
import type { Normalisation } from './samples';
import type { TrainSettings } from './settings';
import { modelSizeOf, readFlat } from './weights-file';

/** The model that a run begins with. A fresh one has only its table. */
export interface Start {
  table: ParameterTable;
  weights?: Reals;
  normalisation?: Normalisation;
  file?: { path: string; metadata: Partial<Record<string, string>> };
}

/** `checkpoint_dir` may be an earlier run's folder, or the folder within it that holds the file. */
function findCheckpoint(folder: string | null): string {
  const remedy = "Give a run's folder on the machine that trains, or a file with --weights.";
  if (folder === null) throw new UserError(`load_checkpoint is true, but checkpoint_dir is not set. ${remedy}`);
  const names = [MODEL_FILE, CHECKPOINT_FILE, join('results', MODEL_FILE), join('checkpoints', CHECKPOINT_FILE)];
  const path = names.map((name) => join(folder, name)).find(existsSync);
  if (path) return path;
  throw new UserError(`checkpoint_dir is ${folder}, which has no ${MODEL_FILE} or ${CHECKPOINT_FILE}. ${remedy}`);
}

export async function startOf(settings: TrainSettings, config: Config): Promise<Start> {
  const path = settings.weights ?? (config.load_checkpoint ? findCheckpoint(config.checkpoint_dir) : undefined);
  if (path === undefined) {
    return { table: parameterTable({ hidden: config.model.hidden_dim, layers: config.model.processor_layers }) };
  }
  const file = await readSafetensors(path);
  const table = parameterTable(modelSizeOf(file, path));
  return {
    table,
    weights: readFlat(file, path, table, 'weight'),
    normalisation: normalisationIn(file, path),
    file: { path, metadata: file.metadata },
  };
}

/** Where the weights come from, and why they may not be the ones that the user has in mind. */
export function describeStart({ file }: Start, problem: Problem, { graph }: TrainSettings): string | undefined {
  if (!file) {
    const { run_training: trains, checkpoint_dir: folder } = problem.config;
    if (trains && folder === null) return undefined;
    return 'The weights are untrained. To load some, give --weights, or checkpoint_dir with load_checkpoint=true.';
  }
  const source = `Starting from the weights in ${file.path}.`;
  const [before, now] = [file.metadata.trained_on, trainedOn(problem)];
  if (before !== undefined && before !== now) return `${source} They were trained on ${before}; this run has ${now}.`;
  if (file.metadata.config !== undefined || graph !== undefined) return source;
  return `${source} Slipway's graphs differ from PhysicsNeMo's. If it trained them, give its graphs with --graph.`;
}

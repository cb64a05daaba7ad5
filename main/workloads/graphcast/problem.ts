import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Communicator } from '../../compute/collectives';
import type { DeviceInfo } from '../../compute/device';
import type { Precision } from '../../compute/dtype';
import { type Reals } from '../../compute/dtype';
import { readSafetensors } from '../../formats/safetensors';
import { UserError } from '../../support/errors';
import { buildGraphs } from '../partition/build-graphs';
import { readGraphs } from '../partition/graph-file';
import { type SphereGraphs } from '../partition/graphs';
import type { Method } from '../partition/methods';
import { readOwners } from '../partition/owner-file';
import { assignOwners, type Owners } from '../partition/owners';
import { partitionGraphs } from '../partition/tables';
import { CHECKPOINT_FILE, MODEL_FILE, normalisationIn } from './checkpoint';
import { gridOf } from './config';
import type { Config } from './config-schema';
import { chooseLayout, type Layout } from './distribution/layout';
import { requireRoomForEdges } from './memory';
import type { Problem } from './model';
import { parameterTable, type ParameterTable } from './parameters';
import { readSample, type Normalisation } from './samples';
import { stepsPerEpoch } from './schedule';
import type { TrainSettings } from './settings';
import { modelSizeOf, readFlat } from './weights-file';

export interface Start {
  table: ParameterTable;
  /** Absent for a fresh model. */
  weights?: Reals;
  /** The weights were not written by Slipway. */
  foreign?: boolean;
  normalisation?: Normalisation;
}

export interface Prepared {
  problem: Problem;
  start: Start;
  owners: Owners;
  method?: Method;
}

export const precisionOn = ({ kind }: DeviceInfo): Precision => (kind === 'cuda' ? 'tf32' : 'float32');

export function askedPrecision(settings: TrainSettings, config: Config): Precision | undefined {
  return settings.precision ?? (config.model.enable_amp ? 'bfloat16' : undefined);
}

function methodOf({ method, owners }: TrainSettings, { model }: Config): Method | undefined {
  if (owners && method) throw new UserError(`Both an owner file and the ${method} method were given. Choose one.`);
  if (owners || method) return method;
  if (model.use_lat_lon_partitioning === undefined) return 'balanced';
  return model.use_lat_lon_partitioning ? 'latlon' : 'id';
}

/** `checkpoint_dir` may be an earlier run's folder, or the folder within it that holds the file. */
function findCheckpoint(folder: string | null): string {
  if (folder === null)
    throw new UserError("load_checkpoint is true, but checkpoint_dir is not set. Give a run's folder.");
  const names = [MODEL_FILE, CHECKPOINT_FILE, join('results', MODEL_FILE), join('checkpoints', CHECKPOINT_FILE)];
  const path = names.map((name) => join(folder, name)).find(existsSync);
  if (path) return path;
  throw new UserError(
    `checkpoint_dir is ${folder}, which has no ${MODEL_FILE} or ${CHECKPOINT_FILE}. Give a run's folder.`,
  );
}

async function startOf(settings: TrainSettings, config: Config): Promise<Start> {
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
    foreign: file.metadata.config === undefined,
  };
}

/** Reads a run's files and builds its graphs. Sizes in files take the place of those in the configuration. */
export async function prepare(
  settings: TrainSettings,
  config: Config,
  device: DeviceInfo,
  links?: Communicator,
): Promise<Prepared> {
  const precision = askedPrecision(settings, config) ?? precisionOn(device);
  const layoutFor = (partitions?: number): Layout =>
    chooseLayout({
      rank: links?.rank ?? 0,
      processes: links?.size ?? 1,
      partitions,
      replicas: settings.replicas,
      partitionSize: config.model.graph_partition_size,
    });
  const method = methodOf(settings, config);
  let layout = layoutFor(settings.partitions);
  const sample = settings.sample === undefined ? undefined : await readSample(settings.sample);
  const start = await startOf(settings, config);

  let graphs: SphereGraphs;
  if (settings.graph) {
    graphs = await readGraphs(settings.graph);
  } else {
    const { height, width } = sample ?? gridOf(config);
    const size = { height, width, level: config.data.mesh_level };
    requireRoomForEdges(size, start.table.hidden, device, layout, precision);
    graphs = buildGraphs(size);
  }
  if (sample && (sample.height !== graphs.height || sample.width !== graphs.width)) {
    throw new UserError(
      `${settings.sample} is on a ${sample.height}x${sample.width} grid, but ${settings.graph} has ` +
        `${graphs.height}x${graphs.width}. Give files of one size.`,
    );
  }

  const decided = links !== undefined || settings.partitions !== undefined || config.model.graph_partition_size > 0;
  const owners = method
    ? assignOwners(graphs, layout.partitions, method)
    : await readOwners(settings.owners!, graphs, decided ? layout.partitions : undefined);
  if (!decided) layout = layoutFor(owners.parts);
  if (stepsPerEpoch(config, layout.replicas) === 0) {
    const { num_examples: examples } = config.data;
    throw new UserError(`data.num_examples is ${examples}, too few for ${layout.replicas} replicas. Raise it.`);
  }
  const parts = partitionGraphs(graphs, owners, links ? 'interior first' : 'locality');
  const team = { ...layout, links };
  return { problem: { config, graphs, parts, team, table: start.table, precision, sample }, start, owners, method };
}

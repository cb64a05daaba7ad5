import type { Communicator } from '../../compute/collectives';
import type { DeviceInfo } from '../../compute/device';
import type { Precision } from '../../compute/dtype';
import { UserError } from '../../support/errors';
import { buildGraphs } from '../partition/build-graphs';
import { readGraphs } from '../partition/graph-file';
import { type SphereGraphs } from '../partition/graphs';
import type { Method } from '../partition/methods';
import { readOwners } from '../partition/owner-file';
import { assignOwners, type Owners } from '../partition/owners';
import { partitionGraphs } from '../partition/tables';
import { solverSteps } from '../swe/sampler';
import { gridOf } from './config';
import type { Config } from './config-schema';
import { chooseLayout, type Layout } from './distribution/layout';
import { requireRoomForEdges } from './memory';
import type { Problem } from './model';
import { readSample } from './samples';
import { stepsPerEpoch } from './schedule';
import type { TrainSettings } from './settings';
import { startOf, type Start } from './start';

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
    // The solver's limits too are told before the graphs are built, which may take many seconds.
    if (!sample && !config.data.dummy_data)
      solverSteps({ ...size, dt: config.data.dt, dtSolver: config.data.dt_solver });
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

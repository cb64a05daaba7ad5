import type { DeviceInfo } from '../../compute/device';
import type { Precision } from '../../compute/dtype';
import type { SphereGraphs } from '../partition/graphs';
import { assignOwners, type Owners } from '../partition/owners';
import { loadConfig } from './config';
import { plannedBytesByRank } from './memory';
import { parameterTable, type ModelSize } from './parameters';
import { precisionOn, prepare } from './problem';
import type { TrainSettings } from './settings';

export interface ScalingPoint {
  partitions: number;
  /** Planned, for each rank. */
  bytes: number[];
}

/** What decides a run's memory, apart from its graphs. */
export interface PlannedModel extends ModelSize {
  overrides: string[];
  precision?: Precision;
}

/** Memory per rank on given graphs and owners. */
export async function bytesByRank(
  graphs: SphereGraphs,
  owners: Owners,
  { overrides, precision, ...size }: PlannedModel,
  device: DeviceInfo,
  signal: AbortSignal,
): Promise<number[]> {
  const config = await loadConfig(undefined, overrides);
  return plannedBytesByRank(
    { config, graphs, table: parameterTable(size), precision: precision ?? precisionOn(device) },
    owners,
    device,
    signal,
  );
}

/** Memory per rank for each number of partitions that the graphs allow, whether or not the device could hold it. */
export async function* memoryScaling(
  settings: TrainSettings,
  counts: readonly number[],
  device: DeviceInfo,
  signal: AbortSignal,
): AsyncGenerator<ScalingPoint> {
  const config = await loadConfig(settings.config, [...settings.overrides, 'model.graph_partition_size=-1']);
  const whole = { ...settings, partitions: 1, replicas: 1, owners: undefined };
  const { problem, method } = await prepare(whole, config, { ...device, memoryBytes: Infinity });
  for (const partitions of counts) {
    if (partitions > problem.graphs.nodes.mesh.count) continue;
    const owners = assignOwners(problem.graphs, partitions, method!);
    yield { partitions, bytes: await plannedBytesByRank(problem, owners, device, signal) };
  }
}

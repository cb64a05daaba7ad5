import type { DeviceInfo } from '../../compute/device';
import type { SphereGraphs } from '../partition/graphs';
import { assignOwners, type Owners } from '../partition/owners';
import { partitionGraphs } from '../partition/tables';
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

/** Memory per rank of the default configuration, on given graphs and owners. */
export async function defaultBytesByRank(
  graphs: SphereGraphs,
  owners: Owners,
  size: ModelSize,
  device: DeviceInfo,
  signal: AbortSignal,
): Promise<number[]> {
  const [config, parts] = [await loadConfig(undefined, []), partitionGraphs(graphs, owners)];
  return plannedBytesByRank(
    { config, graphs, parts, table: parameterTable(size), precision: precisionOn(device) },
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
    const parts = partitionGraphs(problem.graphs, assignOwners(problem.graphs, partitions, method!));
    yield { partitions, bytes: await plannedBytesByRank({ ...problem, parts }, device, signal) };
  }
}

import { z } from 'zod';
import type { DeviceInfo } from '../compute/device';
import { runFile } from '../runs/folder';
import { UserError } from '../support/errors';
import type { ScalingPoint } from '../workloads/graphcast/scaling';
import { settings } from '../workloads/graphcast/settings';
import { MAX_PARTS } from '../workloads/partition/methods';
import { operation, type Context } from './operation';
import { loadGraphs, source } from './partitions/source';

export type { TrainingTimes } from '../workloads/graphcast/bench';
export type { Forecast } from '../workloads/graphcast/forecast-file';
export type { EpochRecord, LossRecord, MemoryRecord, SetupRecord, TrainSummary } from '../workloads/graphcast/records';
export type { ScalingPoint };

/** A forecast with more rows than this is thinned for display. */
const DISPLAY_ROWS = 256;
const partCounts = z.array(z.int().min(1).max(MAX_PARTS)).min(1).max(16);

async function deviceInfo(choice: z.output<typeof settings>['device']): Promise<DeviceInfo> {
  const device = await (await import('../compute/devices')).openDevice(choice);
  device.close();
  return device.info;
}

export const bench = operation(settings, async (input) =>
  (await import('../workloads/graphcast/bench')).benchTraining(input),
);

/** One channel of a run's latest roll-out. */
export const forecast = operation(
  z.object({ id: z.string(), channel: z.int().min(0).max(2) }),
  async ({ id, channel }, { workspace }) => {
    const { FORECAST_FILE, decodeForecast } = await import('../workloads/graphcast/forecast-file');
    const { readSafetensors } = await import('../formats/safetensors');
    const path = runFile(workspace, id, `results/${FORECAST_FILE}`);
    return decodeForecast(await readSafetensors(path), path, channel, DISPLAY_ROWS);
  },
);

const plannedModel = z.object({
  hidden: z.int().min(1).max(1024).default(128),
  layers: z.int().min(3).max(256).default(16),
  overrides: settings.shape.overrides,
  precision: settings.shape.precision,
  /** That of a run, which may be another machine's. */
  device: z.custom<DeviceInfo>().optional(),
});
export type PlannedModel = z.input<typeof plannedModel>;

/** The bytes that each rank would need; by default for the full-size model on this machine's best device. */
export const planMemory = operation(
  source.extend({ model: plannedModel.prefault({}) }),
  async ({ model: { device, ...model }, ...input }, { signal }) => {
    const { bytesByRank } = await import('../workloads/graphcast/scaling');
    const loaded = await loadGraphs(input);
    return bytesByRank(loaded.graphs, await loaded.owners(input), model, device ?? (await deviceInfo('auto')), signal);
  },
);

/** The scaling experiment: planned memory per rank against the number of partitions. Emits each point. */
export const memoryExperiment = operation(
  z.object({
    workload: settings,
    partitions: partCounts.default([1, 2, 4, 8, 16]),
    device: plannedModel.shape.device,
  }),
  async ({ workload, partitions, device }, context: Context<ScalingPoint>) => {
    const { memoryScaling } = await import('../workloads/graphcast/scaling');
    const info = device ?? (await deviceInfo(workload.device));
    const points: ScalingPoint[] = [];
    for await (const point of memoryScaling(workload, partitions, info, context.signal)) {
      points.push(point);
      context.emit(point);
    }
    return { device: info.name, points };
  },
);

export interface ExperimentRun {
  id: string;
  partitions: number;
}

/** The loss experiment: one run after another, alike but for the number of partitions. Emits each as it starts. */
export const lossExperiment = operation(
  z.object({ workload: settings, partitions: partCounts.default([1, 2, 4, 8]), steps: z.int().min(1).default(100) }),
  async ({ workload, partitions: counts, steps }, context: Context<ExperimentRun>) => {
    const runs = await import('./runs');
    const quiet = { ...context, emit: (): void => undefined };
    const overrides = [...workload.overrides, 'model.graph_partition_size=-1', 'run_training=true'];
    const results: (ExperimentRun & { losses: number[] })[] = [];
    for (const partitions of counts) {
      context.signal.throwIfAborted();
      const job = {
        workload: { ...workload, overrides, partitions, steps, owners: undefined },
        name: `train P=${partitions}`,
      };
      const { id } = await runs.start.run(runs.start.input.parse({ job }), quiet);
      context.emit({ id, partitions });
      const run = await runs.follow.run({ id, events: false, output: 'none' }, quiet);
      if (run.state !== 'completed') throw new UserError(`Run ${id} ended as ${run.state}. ${run.reason ?? ''}`);
      results.push({ id, partitions, losses: run.summary?.losses as number[] });
    }
    return { runs: results };
  },
);

import { existsSync } from 'node:fs';
import { joinWorld, type Communicator } from '../../compute/collectives';
import { openDevice, requireKernelsFor } from '../../compute/devices';
import { median } from '../../compute/milliseconds';
import type { NativeDevice } from '../../compute/native/device';
import { readSafetensors, type TensorFile } from '../../formats/safetensors';
import { formatBytes, formatCount } from '../../support/units';
import { writeGraphs } from '../partition/graph-file';
import type { WorkloadContext } from '../workload';
import { CHECKPOINT_FILE, configIn, decodeCheckpoint } from './checkpoint';
import { Checkpointer } from './checkpointer';
import { asOverrides, loadConfig } from './config';
import type { Config } from './config-schema';
import { fitInMemory, ownShare } from './memory';
import { Model } from './model';
import { countParameters } from './parameters';
import { askedPrecision, prepare } from './problem';
import type { SetupRecord, TrainSummary } from './records';
import { stepsPerEpoch } from './schedule';
import { Session } from './session';
import type { TrainSettings } from './settings';
import { describeStart } from './start';
import { Trainer } from './trainer';

const PARTITION_FILE = 'partition.safetensors';

interface Attempt {
  settings: TrainSettings;
  config: Config;
  context: WorkloadContext;
  /** The checkpoint of an earlier attempt. */
  saved?: TensorFile;
}

export async function run(settings: TrainSettings, context: WorkloadContext): Promise<TrainSummary> {
  const path = context.checkpointPath(CHECKPOINT_FILE);
  const saved = context.resume && existsSync(path) ? await readSafetensors(path) : undefined;
  const config = saved ? configIn(saved, path) : await loadConfig(settings.config, settings.overrides);
  const precision = askedPrecision(settings, config);
  const device = await openDevice(settings.device, { threads: settings.threads ?? context.cores, precision });
  const links = context.size > 1 ? joinWorld(device) : undefined;
  const summary = await train({ settings, config, context, saved }, device, links);
  // After a failure nothing is closed: that would wait for the other ranks, which must be ended instead.
  links?.close();
  device.close();
  return summary;
}

function describe(setup: SetupRecord): string {
  const { height, width, parameters, partitions, replicas, device, precision, plannedBytes, recompute } = setup;
  return (
    `${formatCount(parameters, 'parameter')} on a ${height}x${width} grid, ${formatCount(partitions, 'partition')} × ` +
    `${formatCount(replicas, 'replica')}, in ${precision} on ${device.name}. ` +
    `Planned memory: ${formatBytes(plannedBytes)}${recompute ? ', with edge states recomputed' : ''}.`
  );
}

async function train(
  { settings, config, context, saved }: Attempt,
  device: NativeDevice,
  links?: Communicator,
): Promise<TrainSummary> {
  const began = performance.now();
  const collect = (value: number): number[] => [...(links?.allGatherHost([value]) ?? [value])];
  const available = ownShare(device.info, collect);
  const checkpointPath = context.checkpointPath(CHECKPOINT_FILE);
  // A resumed run no longer needs the weights that it began with, whose run may have been deleted.
  const given = saved ? { ...settings, weights: checkpointPath } : settings;
  const { problem, start, owners, method } = await prepare(given, config, available, links);
  await requireKernelsFor(device, start.table.hidden, problem.precision);
  const { graphs, table, team, precision } = problem;
  const model = new Model(problem);
  const memory = fitInMemory(model, available);
  const perEpoch = stepsPerEpoch(config, team.replicas);
  const custom = settings.graph !== undefined || settings.owners !== undefined;
  const setup: SetupRecord = {
    height: graphs.height,
    width: graphs.width,
    level: settings.graph ? undefined : config.data.mesh_level,
    partitions: team.partitions,
    replicas: team.replicas,
    processes: team.processes,
    method,
    partitionFile: custom ? PARTITION_FILE : undefined,
    hidden: table.hidden,
    layers: table.layers,
    parameters: countParameters(table),
    steps: config.run_training ? (settings.steps ?? config.data.num_epochs * perEpoch) : 0,
    stepsPerEpoch: perEpoch,
    device: device.info,
    precision,
    plannedBytes: memory.bytes,
    recompute: memory.recompute,
    relativeValidation: model.loss.name === 'l2sphere',
    settings: { ...settings, config: undefined, overrides: asOverrides(config) },
  };
  if (custom && context.rank === 0) {
    await writeGraphs(context.resultPath(PARTITION_FILE), graphs, owners);
    context.announceResult(PARTITION_FILE);
  }
  context.emit('setup', setup);
  context.log(describe(setup));
  const resumed = saved && decodeCheckpoint(saved, checkpointPath, table);
  const origin = resumed ? `Resuming after step ${resumed.losses.length}.` : describeStart(start, problem, settings);
  if (origin) context.log(origin);

  const trainer = new Trainer(device, model, memory.recompute);
  if (setup.steps > 0) trainer.compileStep();
  trainer.load(resumed ?? start);
  const normalisation = trainer.normalise((resumed ?? start).normalisation);

  const history = { losses: resumed?.losses ?? [], epochs: resumed?.epochs ?? [] };
  const checkpoints = new Checkpointer(trainer, context, history, normalisation);
  const session = new Session(trainer, context, checkpoints, collect);
  await session.train(setup.steps);
  await checkpoints.saveModel();
  const evaluation = settings.steps === undefined || !config.run_training ? await session.evaluate() : undefined;

  const summary: TrainSummary = {
    ...history,
    evaluation,
    height: graphs.height,
    width: graphs.width,
    hidden: table.hidden,
    layers: table.layers,
    parameters: setup.parameters,
    partitions: team.partitions,
    replicas: team.replicas,
    device: device.info.name,
    precision,
    stepMs: median(session.stepTimes),
    seconds: (performance.now() - began) / 1000,
    plannedBytes: collect(memory.bytes),
    peakBytes: collect(device.memory.peakBytes),
  };
  if (context.rank === 0)
    await context.saveResult('metrics.json', JSON.stringify({ format: 1, config, ...summary }, null, 2));
  return summary;
}

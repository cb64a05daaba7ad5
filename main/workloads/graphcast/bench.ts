import type { Program } from '../../compute/device';
import type { Precision } from '../../compute/dtype';
import { openDevice, requireKernelsFor } from '../../compute/devices';
import { median } from '../../compute/milliseconds';
import { adamSchedule } from '../../compute/fused/adam';
import { loadConfig } from './config';
import { fitInMemory } from './memory';
import { Model } from './model';
import { countParameters } from './parameters';
import { askedPrecision, prepare } from './problem';
import type { TrainSettings } from './settings';
import { Trainer } from './trainer';

const WARM_UP = 2;
const BUDGET_MS = 2000;
const [FEWEST_REPEATS, MOST_REPEATS] = [3, 50];

export interface TrainingTimes {
  /** Forward, loss, backward and Adam. */
  stepMs: number;
  sampleMs: number;
  /** As in a run, where the next sample is made alongside. */
  stepWithSampleMs: number;
  peakBytes: number;
  plannedBytes: number;
  parameters: number;
  dispatches: number;
  device: string;
  precision: Precision;
  /** Of a step that runs one dispatch at a time, slowest first. */
  operations: { operation: string; dispatches: number; ms: number }[];
}

function medianMs(program: Program, repeats?: number): number {
  const warm = program.time(WARM_UP)[WARM_UP - 1];
  return median(
    program.time(repeats ?? Math.max(FEWEST_REPEATS, Math.min(MOST_REPEATS, Math.floor(BUDGET_MS / warm)))),
  );
}

function profile(program: Program): TrainingTimes['operations'] {
  const totals = new Map<string, TrainingTimes['operations'][number]>();
  program.profile().forEach((ms, index) => {
    const { operation } = program.plan.dispatches[index];
    const total = totals.get(operation) ?? { operation, dispatches: 0, ms: 0 };
    totals.set(operation, { operation, dispatches: total.dispatches + 1, ms: total.ms + ms });
  });
  return [...totals.values()].sort((a, b) => b.ms - a.ms);
}

/** Times the programs of a training run in this process. `settings.steps` is the number of timed repeats. */
export async function benchTraining(settings: TrainSettings): Promise<TrainingTimes> {
  const config = { ...(await loadConfig(settings.config, settings.overrides)), run_training: true };
  const device = await openDevice(settings.device, {
    threads: settings.threads,
    precision: askedPrecision(settings, config),
  });
  try {
    const { problem, start } = await prepare(settings, config, device.info);
    await requireKernelsFor(device, start.table.hidden, problem.precision);
    const model = new Model(problem);
    const { bytes, recompute } = fitInMemory(model, device.info);
    const trainer = new Trainer(device, model, recompute);
    const whole = trainer.compileStep();
    const [step, sample] = [model.stepGraph({ recompute, prefetch: false }), model.sampleGraph()].map((graph) =>
      device.compile(graph),
    );
    trainer.load(start);
    trainer.normalise(start.normalisation);
    trainer.select('training', 0);
    device.write(model.schedule, adamSchedule(config.lr, 1));
    const repeats = settings.steps || undefined;
    const sampleMs = medianMs(sample, repeats);
    return {
      stepMs: medianMs(step, repeats),
      sampleMs,
      stepWithSampleMs: medianMs(whole, repeats),
      peakBytes: device.memory.peakBytes,
      plannedBytes: bytes,
      parameters: countParameters(problem.table),
      dispatches: step.plan.dispatches.length,
      device: device.info.name,
      precision: problem.precision,
      operations: profile(step),
    };
  } finally {
    device.close();
  }
}

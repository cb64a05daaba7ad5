import { existsSync } from 'node:fs';
import type { Device } from '../../compute/device';
import { openDevice } from '../../compute/devices';
import type { Reals } from '../../compute/dtype';
import type { Shape } from '../../compute/layout';
import {
  type StoredTensor,
  encodeSafetensors,
  readSafetensors,
  requireTensor,
  toFloat32,
  toFloat64,
  storedReals,
} from '../../formats/safetensors';
import { UserError } from '../../support/errors';
import type { WorkloadContext } from '../workload';
import { type FrameRecord, type SimulationSetup, extremes, frameName, frameSteps, totalMass } from './frames';
import { quadratureWeights } from './grid';
import { Integration } from './integration';
import type { Model } from './model';
import type { SimulateSettings } from './settings';
import { setUp } from './setup';

export interface SimulationSummary extends SimulationSetup, Omit<FrameRecord, 'index' | 'step'> {
  fields: string[];
  frames: number;
  seconds: number;
}

const FORMAT_VERSION = '1';
const CHECKPOINT = 'simulation.safetensors';
const CHECKPOINT_EVERY_MS = 60_000;
/** How long steps are replayed before the run looks for a request to stop. */
const BATCH_MS = 50;
const FIELDS = { sphere: ['geopotential', 'vorticity', 'divergence'], plane: ['depth', 'u', 'v'] };

export async function run(settings: SimulateSettings, context: WorkloadContext): Promise<SimulationSummary> {
  if (context.size > 1) throw new UserError(`A simulation is one process, not ${context.size}. Set processes to 1.`);
  const model = await setUp(settings);
  const schedule = frameSteps(settings.steps, model.grid, settings.frames);
  const device = await openDevice(settings.device, {
    threads: settings.threads ?? context.cores,
    precision: settings.precision,
  });
  try {
    return await new Simulation(settings, context, model, device).run(schedule);
  } finally {
    device.close();
  }
}

class Simulation {
  private readonly integration: Integration;
  private readonly shape: Shape;
  private readonly rowWeights: Float64Array;
  private readonly initialMass: number;
  private savedAt = performance.now();
  private batch = 1;

  constructor(
    private readonly settings: SimulateSettings,
    private readonly context: WorkloadContext,
    private readonly model: Model,
    private readonly device: Device,
  ) {
    const { height, width } = model.grid;
    this.integration = new Integration(device, model);
    this.shape = [3, height, width];
    this.rowWeights = model.geometry === 'sphere' ? quadratureWeights(height) : new Float64Array(height).fill(1);
    this.initialMass = totalMass(this.integration.fields(), width, this.rowWeights);
  }

  async run(schedule: number[]): Promise<SimulationSummary> {
    const { settings, context, model, integration } = this;
    const started = performance.now();
    const { geometry, grid, dt, gravity } = model;
    const name = settings.initial === undefined ? settings.case : 'initial';
    const setup: SimulationSetup = {
      case: name,
      geometry,
      ...grid,
      dt,
      gravity,
      steps: settings.steps,
      device: this.device.info.name,
    };
    context.emit('simulation', setup);
    context.log(`${settings.steps} steps of ${dt} on a ${grid.height}x${grid.width} ${geometry}, on ${setup.device}`);
    await context.savePlan(integration.measuredPlan());
    if (context.resume) await this.restore();

    for (const [index, step] of schedule.entries()) {
      if (step < integration.steps) continue;
      await this.advanceTo(step);
      const values = integration.fields();
      const record: FrameRecord = { index, step, ...this.measure(values) };
      await context.saveResult(
        frameName(index),
        encodeSafetensors([['state', storedReals(new Float32Array(values), this.shape)]], this.metadata()),
      );
      context.emit('frame', record);
    }
    const last = integration.fields();
    await this.writeOutput(last, schedule);
    const seconds = (performance.now() - started) / 1000;
    return { ...setup, fields: FIELDS[geometry], ...this.measure(last), frames: schedule.length, seconds };
  }

  private async advanceTo(step: number): Promise<void> {
    const { context, integration } = this;
    while (integration.steps < step) {
      const [before, steps] = [performance.now(), Math.min(this.batch, step - integration.steps)];
      integration.advance(steps);
      this.batch = Math.ceil((steps * BATCH_MS) / (performance.now() - before + 1));
      context.progress(integration.steps, this.settings.steps, 'Simulating');
      await context.pause();
      if (context.signal.aborted || performance.now() - this.savedAt > CHECKPOINT_EVERY_MS) await this.checkpoint();
      context.signal.throwIfAborted();
    }
  }

  /** Also stops a run that has blown up, before anything is written. */
  private measure(values: Reals): Omit<FrameRecord, 'index' | 'step'> {
    const { steps } = this.integration;
    const { dt, grid } = this.model;
    const range = extremes(values);
    if (![...range.minima, ...range.maxima].every(Number.isFinite) || range.minima[0] <= 0) {
      throw new UserError(
        `The flow blew up or ran dry by step ${steps}, with a time step of ${dt}. Try ${dt / 2}, or more viscosity.`,
      );
    }
    return {
      time: steps * dt,
      ...range,
      massDrift: totalMass(values, grid.width, this.rowWeights) / this.initialMass - 1,
    };
  }

  private metadata(): Record<string, string> {
    const { geometry, dt } = this.model;
    const steps = `${this.integration.steps}`;
    return { format_version: FORMAT_VERSION, geometry, fields: FIELDS[geometry].join(), dt: `${dt}`, steps };
  }

  private async checkpoint(): Promise<void> {
    this.measure(this.integration.fields());
    const tensors = this.model.carried.map(
      (tensor) => [tensor.storage.name, storedReals(this.device.read(tensor) as Reals, tensor.shape)] as const,
    );
    await this.context.saveCheckpoint(CHECKPOINT, encodeSafetensors(tensors, this.metadata()));
    this.savedAt = performance.now();
  }

  private async restore(): Promise<void> {
    const path = this.context.checkpointPath(CHECKPOINT);
    if (!existsSync(path)) return;
    const file = await readSafetensors(path);
    if (file.metadata.format_version !== FORMAT_VERSION) {
      throw new UserError(
        `${path} has format ${file.metadata.format_version}, not ${FORMAT_VERSION}. Start a new run.`,
      );
    }
    for (const tensor of this.model.carried) {
      this.device.write(tensor, toFloat64(requireTensor(file, tensor.storage.name, path)));
    }
    this.integration.steps = Number(file.metadata.steps);
    this.context.log(`Resuming at step ${this.integration.steps}`);
  }

  private async writeOutput(last: Reals, schedule: number[]): Promise<void> {
    const frames = new Float32Array(schedule.length * last.length);
    for (const index of schedule.keys()) {
      const path = this.context.resultPath(frameName(index));
      frames.set(toFloat32(requireTensor(await readSafetensors(path), 'state', path)), index * last.length);
    }
    const times = Float64Array.from(schedule, (step) => step * this.model.dt);
    const tensors: Record<string, StoredTensor> = {
      state: storedReals(last, this.shape),
      frames: storedReals(frames, [schedule.length, ...this.shape]),
      times: storedReals(times),
    };
    await this.context.saveResult(this.settings.out, encodeSafetensors(Object.entries(tensors), this.metadata()));
  }
}

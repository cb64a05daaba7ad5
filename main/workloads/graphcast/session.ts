import { setTimeout } from 'node:timers/promises';
import { runMeasured } from '../../compute/inspection/timing';
import type { Plan } from '../../compute/planner/plan';
import { UserError } from '../../support/errors';
import type { WorkloadContext } from '../workload';
import type { History } from './checkpoint';
import type { Checkpointer } from './checkpointer';
import { FORECAST_FILE, ForecastWriter } from './forecast-file';
import type { Score } from './loss';
import type { Problem } from './model';
import type { EpochRecord, Evaluation, LossRecord, MemoryRecord } from './records';
import { Rollout, type RolloutResult } from './rollout';
import { learningRate, stepsPerEpoch } from './schedule';
import { mean, spread } from './statistics';
import type { Trainer } from './trainer';

/** Validation and a forecast cost about as much as ten steps, so fewer steps than this earn no extra ones. */
const STEPS_WORTH_A_FORECAST = 40;

/** An epoch begins with a checkpoint, unless the last is more recent than this. */
const EPOCH_CHECKPOINT_SECONDS = 1;
const STOP_SKEW_MS = 2000;

const short = (value: number): string => value.toPrecision(4);

/** The course of one run: epochs, validation, checkpoints and the final roll-out. */
export class Session {
  readonly stepTimes: number[] = [];
  private readonly problem: Problem;
  private readonly perEpoch: number;
  private readonly history: History;
  private rollout?: Rollout;

  constructor(
    private readonly trainer: Trainer,
    private readonly context: WorkloadContext,
    private readonly checkpoints: Checkpointer,
    /** Gives a number from every process, and so waits for them all. */
    private readonly collect: (value: number) => number[],
  ) {
    this.problem = trainer.model.problem;
    this.perEpoch = stepsPerEpoch(this.problem.config, this.problem.team.replicas);
    this.history = checkpoints.history;
  }

  async train(total: number): Promise<void> {
    const { context, perEpoch, checkpoints } = this;
    const { config } = this.problem;
    const { losses } = this.history;
    let [savedAt, epochStart] = [-Infinity, performance.now()];
    // A run that was stopped while it validated has that still to do.
    await this.closeEpoch(total, 0);
    while (losses.length < total) {
      const step = losses.length;
      const interval = Math.min(config.checkpoint_seconds, step % perEpoch === 0 ? EPOCH_CHECKPOINT_SECONDS : Infinity);
      const due = performance.now() - savedAt >= 1000 * interval;
      const candidate =
        due && context.rank === 0 && step !== checkpoints.savedStep ? checkpoints.snapshot() : undefined;

      const loss = await this.update(step, total);
      if (!Number.isFinite(loss)) throw checkpoints.divergence(`The loss is ${loss} at step ${step + 1}`);
      // Only weights that have given a finite loss replace the last checkpoint.
      if (candidate) await checkpoints.save(candidate);
      if (due) savedAt = performance.now();

      losses.push(loss);
      context.emit('loss', { step: step + 1, loss } satisfies LossRecord);
      context.progress(step + 1, total, 'Training');
      await this.heedSignal();
      if (await this.closeEpoch(total, (performance.now() - epochStart) / 1000)) epochStart = performance.now();
    }
  }

  async evaluate(): Promise<Evaluation | undefined> {
    const { config, team } = this.problem;
    const { num_eval: states, autoreg_steps: steps } = config.data;
    if (!this.trainer.model.sampler || states === 0 || steps === 0) return undefined;
    const rounds = Math.ceil(states / team.replicas);
    const results: RolloutResult[] = [];
    for (let round = 0; round < rounds; round++) {
      await this.heedSignal();
      results.push(await this.rollOut(round));
      this.context.progress(round + 1, rounds, 'Rolling out');
    }
    const scores = results.flatMap((result) => result.scores).slice(0, states);
    const losses = scores.map(({ loss }) => loss);
    // The training itself stands, so the run goes on to report it.
    if (!losses.every(Number.isFinite)) {
      const cause = scores.every((score) => Number.isFinite(score.mean))
        ? "the network's forecast blew up. Lower data.autoreg_steps"
        : 'the solver blew up. Lower data.dt_solver or data.autoreg_steps';
      this.context.log(`The roll-out has no loss, because ${cause}.`);
      return undefined;
    }
    const times = (key: 'networkMs' | 'solverMs'): number[] => results.map((result) => result[key]);
    return {
      states,
      steps,
      loss: spread(losses),
      networkMs: spread(times('networkMs')),
      solverMs: spread(times('solverMs')),
    };
  }

  /** The second step of an attempt, when all is warm, is timed dispatch by dispatch for the Barriers screen. */
  private async update(step: number, total: number): Promise<number> {
    const { trainer, stepTimes } = this;
    const rate = learningRate(this.problem.config, Math.floor(step / this.perEpoch));
    const measured = stepTimes.length === 1 || (stepTimes.length === 0 && step + 1 === total);
    let plan: Plan | undefined;
    const began = performance.now();
    const loss = trainer.step(step, rate, measured ? (program) => void (plan = runMeasured(program)) : undefined);
    stepTimes.push(performance.now() - began);
    if (plan) {
      await this.context.savePlan(plan);
      this.context.emit('memory', { peakBytes: this.collect(trainer.device.memory.peakBytes) } satisfies MemoryRecord);
    }
    return loss;
  }

  /** Validates if an epoch, or a last stretch worth it, has just ended. Says whether it did. */
  private async closeEpoch(total: number, seconds: number): Promise<boolean> {
    const { context, perEpoch } = this;
    const { config } = this.problem;
    const { losses, epochs } = this.history;
    const step = losses.length;
    const stretch = step - (epochs.at(-1)?.step ?? 0);
    if (stretch < perEpoch && !(step === total && stretch >= STEPS_WORTH_A_FORECAST)) return false;

    const epoch = epochs.length;
    const validation = await this.validate(epoch);
    const trainingLoss = mean(losses.slice(-stretch));
    const record: EpochRecord = { epoch, step, rate: learningRate(config, epoch), seconds, trainingLoss, validation };
    epochs.push(record);
    context.emit('epoch', record);
    const validated = validation ? `, validation loss ${short(validation.loss)}` : '';
    context.log(`Epoch ${epoch}: training loss ${short(trainingLoss)}${validated}`);
    if (stretch >= STEPS_WORTH_A_FORECAST && this.trainer.model.sampler) await this.rollOut(0);
    return true;
  }

  private async validate(epoch: number): Promise<Score | undefined> {
    const { config, team, sample } = this.problem;
    if (sample || config.data.num_valid === 0) return undefined;
    const rounds = Math.ceil(config.data.num_valid / team.replicas);
    const scores: Score[] = [];
    for (let round = 0; round < rounds; round++) {
      await this.heedSignal();
      scores.push(...this.trainer.validate(epoch * rounds + round));
    }
    const average = (term: keyof Score): number =>
      mean(scores.slice(0, config.data.num_valid).map((score) => score[term]));
    if (Number.isFinite(average('loss')))
      return { loss: average('loss'), mean: average('mean'), copy: average('copy') };
    throw this.checkpoints.divergence(
      `The validation loss is ${average('loss')} after step ${this.history.losses.length}`,
    );
  }

  /** The first state's forecast is kept for the Results screen. */
  private async rollOut(round: number): Promise<RolloutResult> {
    const { trainer, context } = this;
    const { graphs, config } = this.problem;
    const { autoreg_steps: steps, dt } = config.data;
    const writer = round === 0 && context.rank === 0 ? new ForecastWriter(graphs, steps) : undefined;
    const result = (this.rollout ??= new Rollout(trainer, trainer.model.sampler!)).run(round, steps, writer?.add);
    if (writer) await context.saveResult(FORECAST_FILE, writer.encode(dt, this.history.losses.length));
    return result;
  }

  private async heedSignal(): Promise<void> {
    await this.context.pause();
    if (this.collect(Number(this.context.signal.aborted)).includes(1)) await this.stop();
  }

  private async stop(): Promise<never> {
    const { context, checkpoints } = this;
    if (context.rank === 0) await checkpoints.save(checkpoints.snapshot());
    // No rank leaves before the checkpoint is written, since the launcher would then end the others.
    this.collect(0);
    context.log(`Stopped after step ${this.history.losses.length}. Resume the run to go on from there.`);
    // The request reaches every rank, but some a moment later, and the run's state follows from its cause.
    for (let waited = 0; waited < STOP_SKEW_MS; waited += 100) {
      await context.pause();
      context.signal.throwIfAborted();
      await setTimeout(100);
    }
    throw new UserError('Another rank was told to stop. Resume the run to go on from its checkpoint.');
  }
}

import { runOnce, type Device, type Program } from '../../compute/device';
import { type Reals } from '../../compute/dtype';
import { adamSchedule } from '../../compute/fused/adam';
import { persistent } from '../../compute/tensor';
import { sampleKey } from '../swe/random-state';
import { SCORE_TERMS, type Score } from './loss';
import type { Model } from './model';
import { CHANNELS, initialWeights } from './parameters';
import { statisticsOf, type Normalisation } from './samples';

/** Flat buffers, laid out as the parameter table says. */
export interface OptimiserState {
  weights: Reals;
  first: Reals;
  second: Reals;
}

/** Runs a model's graphs on a device. Every process of a run must make the same calls in the same order. */
export class Trainer {
  private stepProgram?: Program;
  private sampleProgram?: Program;
  private validationProgram?: Program;
  /** The step whose sample is ready. */
  private prefetched?: number;

  constructor(
    readonly device: Device,
    readonly model: Model,
    private readonly recompute = false,
  ) {}

  /** Call this first: the other programs fit in its arena. */
  compileStep(): Program {
    const { device, model, recompute } = this;
    return (this.stepProgram ??= device.compile(model.stepGraph({ recompute, prefetch: true })));
  }

  /** Without weights, the seed gives them. */
  load({ weights, first, second }: Partial<OptimiserState>): void {
    const { device, model } = this;
    device.write(model.parameters, weights ?? initialWeights(model.problem.table, model.problem.config.seed));
    if (first) device.write(model.first, first);
    if (second) device.write(model.second, second);
  }

  state(): OptimiserState {
    const { parameters, first, second } = this.model;
    const [weights, ...moments] = [parameters, first, second].map((tensor) => this.device.read(tensor) as Reals);
    return { weights, first: moments[0], second: moments[1] };
  }

  /** Applies a stored normalisation, or measures one on a sample of its own. Data from elsewhere need none. */
  normalise(stored?: Normalisation): Normalisation | undefined {
    const { device, model } = this;
    const { sampler, scaling, real } = model;
    if (!sampler) return stored;
    let normalisation = stored;
    if (!normalisation) {
      const graph = model.newGraph();
      const key = persistent('key', 'int32', [2], sampleKey(model.problem.config.seed, 'normalisation', 0));
      const state = persistent('first sample', real, [model.grid.count, CHANNELS]);
      graph.copy(sampler.toGrid(graph, sampler.draw(graph, key)), state);
      runOnce(device, graph);
      normalisation = statisticsOf(device.read(state));
      for (const tensor of [key, state]) device.release(tensor);
    }
    device.write(scaling.mean, normalisation.mean);
    device.write(scaling.deviation, normalisation.deviation);
    return normalisation;
  }

  /** Chooses the samples of one round, in which each replica takes the next of the stream. */
  select(stream: string, round: number): void {
    const { keys, replicas, problem } = this.model;
    const index = (replica: number): number => round * problem.team.replicas + replica;
    this.device.write(
      keys,
      replicas.flatMap((replica) => [...sampleKey(problem.config.seed, stream, index(replica))]),
    );
  }

  /** Makes update `step`, counted from 0. Gives the loss before it. `replay` may time the program as it runs it. */
  step(step: number, rate: number, replay = (program: Program): void => program.launch()): number {
    const { device, model } = this;
    const program = this.compileStep();
    if (this.prefetched !== step) {
      this.select('training', step);
      (this.sampleProgram ??= device.compile(model.sampleGraph())).launch();
    }
    this.select('training', (this.prefetched = step + 1));
    device.write(model.schedule, adamSchedule(rate, step + 1));
    replay(program);
    return device.read(model.stepLoss)[0];
  }

  /** One score for each replica. */
  validate(round: number): Score[] {
    this.select('validation', round);
    (this.validationProgram ??= this.device.compile(this.model.validationGraph())).launch();
    return this.scores();
  }

  scores(): Score[] {
    const { scores, loss } = this.model;
    const terms = this.device.read(scores);
    return Array.from({ length: scores.shape[0] }, (_, replica) =>
      loss.score(terms.subarray(replica * SCORE_TERMS, (replica + 1) * SCORE_TERMS)),
    );
  }
}

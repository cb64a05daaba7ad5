import type { Program } from '../../compute/device';
import { persistent, type Tensor } from '../../compute/tensor';
import { EVALUATION_MACH } from '../swe/random-state';
import type { Sampler } from '../swe/sampler';
import type { Score } from './loss';
import { CHANNELS } from './parameters';
import type { Trainer } from './trainer';

/** Truth and prediction at one time, each [grid nodes, 3] in SI units. */
export type FrameSink = (step: number, truth: ArrayLike<number>, prediction: ArrayLike<number>) => void;

export interface RolloutResult {
  /** At the last time, in SI units: one for each replica. */
  scores: Score[];
  networkMs: number;
  solverMs: number;
}

/** Feeds the network its own output, beside the solver from the same state. */
export class Rollout {
  private readonly programs: Record<'start' | 'solver' | 'network' | 'compare', Program>;
  private readonly truth: Tensor;
  private readonly prediction: Tensor;

  constructor(
    private readonly trainer: Trainer,
    sampler: Sampler,
  ) {
    const { device, model } = trainer;
    const { grid, scaling, real, replicas, keys } = model;
    const [start, solver, network, compare] = Array.from({ length: 4 }, () => model.newGraph());
    const truth = persistent('truth', real, [replicas.length * grid.count, CHANNELS]);
    const [initial, current] = [model.localState('initial state'), model.localState('forecast')];

    for (const local of replicas.keys()) {
      const own = truth.slice(0, local * grid.count, (local + 1) * grid.count);
      const drawn = sampler.draw(start, keys.select(0, local), EVALUATION_MACH);
      const state = start.copy(drawn, persistent('spectral state', real, drawn.shape));
      start.copy(sampler.toGrid(start, state), own);
      solver.copy(sampler.advance(solver, state), state);
      solver.copy(sampler.toGrid(solver, state), own);
    }
    scaling.normalise(start, start.copy(grid.inPartition(start, truth), initial), current);
    network.copy(model.predict(network, current).prediction, current);

    const prediction = scaling.physical(compare, current);
    model.score(compare, { input: initial, prediction, target: grid.inPartition(compare, truth) });
    const whole = grid.global(compare, prediction, 0);
    this.prediction = compare.copy(whole, persistent('prediction', real, whole.shape)).slice(0, 0, grid.count);
    this.truth = truth.slice(0, 0, grid.count);
    this.programs = {
      network: device.compile(network),
      solver: device.compile(solver),
      start: device.compile(start),
      compare: device.compile(compare),
    };
  }

  /** Each replica rolls out the next state of the evaluation stream. Only partition 0 may take frames. */
  run(round: number, steps: number, sink?: FrameSink): RolloutResult {
    const { trainer, programs } = this;
    const { device } = trainer;
    let [networkMs, solverMs] = [0, 0];
    trainer.select('evaluation', round);
    programs.start.run();
    for (let step = 0; step <= steps; step++) {
      if (step > 0) {
        solverMs += programs.solver.time(1)[0];
        networkMs += programs.network.time(1)[0];
      }
      programs.compare.run();
      sink?.(step, device.read(this.truth), device.read(this.prediction));
    }
    return { scores: trainer.scores(), networkMs, solverMs };
  }
}

import { persistent } from '../../compute/tensor';
import { fastestWave } from './fastest-wave';
import type { Grid } from './grid';
import type { Model } from './model';
import { GRAVITY } from './planet';
import { randomStates } from './random-state';
import { type Dissipation, HISTORY, SphericalStepper } from './stepper';
import { chooseStep, sphericalLimits } from './time-step';
import { type Real, SphericalTransform } from './transform';

/** [3, height, width] fields, or a random state. */
export type SphericalStart = { values: Float64Array } | { key: Int32Array; mach: number };

export interface SphericalOptions extends Dissipation {
  grid: Grid;
  dtype: Real;
  dt?: number;
}

export function sphericalModel(initial: SphericalStart, options: SphericalOptions): Model {
  const { grid, dtype } = options;
  const speed = 'key' in initial ? undefined : fastestWave(initial.values, grid);
  const dt = chooseStep(options.dt, sphericalLimits(grid.height, speed), grid, 'dt');
  const transform = new SphericalTransform(grid, dtype);
  const stepper = new SphericalStepper(transform, dt, options);
  const carried = ['state', 'last tendency', 'tendency before last'].map((name) =>
    persistent(name, dtype, transform.stateShape),
  );
  const [state, ...earlier] = carried;
  return {
    geometry: 'sphere',
    grid,
    dt,
    gravity: GRAVITY,
    carried,
    regularFrom: HISTORY - 1,
    start(graph) {
      if ('key' in initial) {
        graph.copy(randomStates(transform, initial.mach)(graph, persistent('key', 'int32', [2], initial.key)), state);
      } else {
        transform.fromGrid(graph, transform.constant('initial', [3, grid.height, grid.width], initial.values), state);
      }
    },
    step(graph, index) {
      const [, tendency] = stepper.step(graph, state, earlier.slice(0, index), state);
      graph.copy(earlier[0], earlier[1]);
      graph.copy(tendency, earlier[0]);
    },
    fields: (graph) => transform.toGrid(graph, state),
  };
}

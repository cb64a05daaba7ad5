import { persistent } from '../../compute/tensor';
import type { Grid } from './grid';
import type { Model } from './model';
import { GRAVITY } from './planet';
import { randomStates } from './random-state';
import { type Dissipation, HISTORY, SphericalStepper } from './stepper';
import { type StepLimits, chooseStep, sphericalLimits } from './time-step';
import { type Real, SphericalTransform } from './transform';

/** [3, height, width] fields with their equatorial wind if it is known, or a random state. */
export type SphericalStart = { values: Float64Array; wind?: number } | { key: Int32Array; mach: number };

export interface SphericalOptions extends Dissipation {
  grid: Grid;
  dtype: Real;
  dt?: number;
}

/** The shortest waves of the truncation lie along the equator, so the depth there sets the limit. */
function limitsFor(initial: SphericalStart, { height, width }: Grid): StepLimits {
  if ('key' in initial) return sphericalLimits(height);
  const equator = initial.values.subarray((height >> 1) * width, ((height >> 1) + 1) * width);
  return sphericalLimits(height, Math.sqrt(equator.reduce((sum, value) => sum + value) / width), initial.wind);
}

export function sphericalModel(initial: SphericalStart, options: SphericalOptions): Model {
  const { grid, dtype } = options;
  const dt = chooseStep(options.dt, limitsFor(initial, grid), grid, 'dt');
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

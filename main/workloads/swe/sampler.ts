import type { Graph } from '../../compute/graph';
import type { Tensor } from '../../compute/tensor';
import { UserError } from '../../support/errors';
import type { Grid } from './grid';
import { TRAINING_MACH, randomStates } from './random-state';
import { SphericalStepper } from './stepper';
import { chooseStep, sphericalLimits } from './time-step';
import { type Real, SphericalTransform, checkSphericalGrid } from './transform';

/** All steps of a sample are unrolled into one plan. */
const MAX_SAMPLE_STEPS = 2000;

export interface SamplerOptions extends Grid {
  /** Seconds from a sample's input to its target. */
  dt: number;
  /** The solver's step. By default 150 s, or less where the grid needs it. */
  dtSolver?: number;
  dtype?: Real;
}

/** Records the making of training data into a caller's graphs, which share its tables. */
export interface Sampler {
  /** Solver steps in one `advance`. */
  steps: number;
  /** A random spectral state, fixed by a `sampleKey`. */
  draw(graph: Graph, key: Tensor, mach?: number): Tensor;
  /** The state `dt` later. */
  advance(graph: Graph, state: Tensor): Tensor;
  /** [grid nodes, 3]: geopotential, vorticity and divergence in SI units, in the order of GraphCast's grid nodes. */
  toGrid(graph: Graph, state: Tensor): Tensor;
}

/** The steps from a sample's input to its target. Refuses a grid or a step that the solver cannot take. */
export function solverSteps({ dt, dtSolver, ...grid }: SamplerOptions): number {
  checkSphericalGrid(grid);
  const limits = sphericalLimits(grid.height);
  const steps = dtSolver === undefined ? Math.ceil(dt / limits.usual) : Math.max(1, Math.floor(dt / dtSolver));
  chooseStep(dt / steps, limits, grid, 'data.dt_solver');
  if (steps <= MAX_SAMPLE_STEPS) return steps;
  throw new UserError(
    `data.dt = ${dt} s takes ${steps} solver steps; the limit is ${MAX_SAMPLE_STEPS}. Lower it` +
      `${dtSolver !== undefined && dtSolver < limits.usual ? ', or raise data.dt_solver' : ''}.`,
  );
}

export function createSampler(options: SamplerOptions): Sampler {
  const { height, width, dt, dtype = 'float32' } = options;
  const steps = solverSteps(options);
  const transform = new SphericalTransform({ height, width }, dtype, 'graph');
  const stepper = new SphericalStepper(transform, dt / steps, { viscosity: 0, hyperdiffusion: true });
  const sources = new Map<number, ReturnType<typeof randomStates>>();
  return {
    steps,
    draw(graph, key, mach = TRAINING_MACH) {
      const source = sources.get(mach) ?? randomStates(transform, mach);
      sources.set(mach, source);
      return source(graph, key);
    },
    advance: (graph, state) => stepper.advance(graph, state, steps),
    toGrid: (graph, state) =>
      graph.copy(transform.toGrid(graph, state).permute([1, 2, 0])).reshape([height * width, 3]),
  };
}

import { PLANAR_GRAVITY, swePlanarTendency } from '../../compute/fused/swe-planar';
import type { Graph } from '../../compute/graph';
import { type Tensor, persistent } from '../../compute/tensor';
import { UserError } from '../../support/errors';
import type { Grid } from './grid';
import type { Model } from './model';
import { type StepLimits, chooseStep, planarLimits } from './time-step';
import type { Real } from './transform';

export const PLANAR_VISCOSITY = 0.002;
const MIN_SIDE = 5;
const MAX_SIDE = 4096;

export interface PlanarOptions {
  grid: Grid;
  dtype: Real;
  dt?: number;
  viscosity: number;
}

export function checkPlanarGrid({ height, width }: Grid): void {
  if (Math.min(height, width) >= MIN_SIDE && Math.max(height, width) <= MAX_SIDE) return;
  throw new UserError(`A ${height}x${width} plane is out of range. Choose sides of ${MIN_SIDE} to ${MAX_SIDE} points.`);
}

function limitsFor(initial: Float64Array, { grid, viscosity }: PlanarOptions): StepLimits {
  const points = grid.height * grid.width;
  let [speed, shallowest] = [0, Infinity];
  for (let at = 0; at < points; at++) {
    const flow = Math.hypot(initial[points + at], initial[2 * points + at]);
    speed = Math.max(speed, flow + Math.sqrt(PLANAR_GRAVITY * initial[at]));
    shallowest = Math.min(shallowest, initial[at]);
  }
  return planarLimits(grid, speed, viscosity / shallowest);
}

/** Classical Runge-Kutta on the conserved (h, hu, hv), from an initial (h, u, v). */
export function planarModel(initial: Float64Array, options: PlanarOptions): Model {
  const { grid, dtype, viscosity } = options;
  const dt = chooseStep(options.dt, limitsFor(initial, options), grid, 'dt');
  const shape = [3, grid.height, grid.width];
  const state = persistent('state', dtype, shape);
  const [depth, momentum] = [state.slice(0, 0, 1), state.slice(0, 1)];
  const constants = persistent('step weights', dtype, [4], [dt / 2, dt, dt / 6, 2]);
  const [half, whole, sixth, two] = [0, 1, 2, 3].map((at) => constants.select(0, at));
  const tendency = (graph: Graph, at: Tensor): Tensor => {
    const out = graph.temporary(dtype, shape, 'tendency');
    graph.call(swePlanarTendency, { inputs: [at], outputs: [out], attributes: { viscosity } });
    return out;
  };
  return {
    geometry: 'plane',
    grid,
    dt,
    gravity: PLANAR_GRAVITY,
    carried: [state],
    regularFrom: 0,
    start(graph) {
      graph.copy(persistent('initial', dtype, shape, initial), state);
      graph.mul(momentum, depth, momentum);
    },
    step(graph) {
      const first = tendency(graph, state);
      const second = tendency(graph, graph.fma(first, half, state));
      const third = tendency(graph, graph.fma(second, half, state));
      const fourth = tendency(graph, graph.fma(third, whole, state));
      graph.fma(graph.fma(graph.add(second, third), two, graph.add(first, fourth)), sixth, state, state);
    },
    fields(graph) {
      const primitive = graph.copy(state);
      graph.div(momentum, depth, primitive.slice(0, 1));
      return primitive;
    },
  };
}

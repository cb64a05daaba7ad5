import type { Graph } from '../../compute/graph';
import type { Tensor } from '../../compute/tensor';
import { laplacian } from './harmonics';
import type { SphericalTransform } from './transform';

export interface Dissipation {
  /** ∇² on all three fields, in m²/s. */
  viscosity: number;
  /** ∇⁸ on vorticity and divergence, with a two-hour e-folding time at the top degree. */
  hyperdiffusion: boolean;
}

/** Weights of the newest tendencies in the first, second and later steps. */
const ADAMS_BASHFORTH = [
  [1, 0, 0],
  [3 / 2, -1 / 2, 0],
  [23 / 12, -16 / 12, 5 / 12],
];
/**
 * torch-harmonics' second step is only of first order, and damps short gravity waves by a few percent. It is kept with
 * that library's dissipation (∇⁸ alone), so that such runs give its very numbers.
 */
const TORCH_HARMONICS = ADAMS_BASHFORTH.with(1, [7 / 3, -4 / 3, 0]);
export const HISTORY = 3;
const HYPERDIFFUSION_TIME = 7200;

/** Third-order Adams-Bashforth. Dissipation is an exact decay after each step, so it never limits the step. */
export class SphericalStepper {
  private readonly weights: Tensor;
  private readonly decay: Tensor;

  constructor(
    private readonly transform: SphericalTransform,
    dt: number,
    { viscosity, hyperdiffusion }: Dissipation,
  ) {
    const { orders } = transform;
    const decay = Float64Array.from({ length: 3 * orders }, (_, at) => {
      const l = at % orders;
      const top = hyperdiffusion && at >= orders ? (laplacian(l) / laplacian(orders - 1)) ** 4 : 0;
      return Math.exp(dt * (viscosity * laplacian(l) - top / HYPERDIFFUSION_TIME));
    });
    const scheme = hyperdiffusion && viscosity === 0 ? TORCH_HARMONICS : ADAMS_BASHFORTH;
    const weights = scheme.flat().map((weight) => weight * dt);
    this.weights = transform.constant('step weights', [HISTORY, HISTORY], weights);
    this.decay = transform.constant('decay', [3, orders], decay);
  }

  /** One step, given the earlier tendencies, newest first. Returns the next state and this step's tendency. */
  step(graph: Graph, state: Tensor, earlier: readonly Tensor[], out?: Tensor): [Tensor, Tensor] {
    const tendency = this.transform.tendency(graph, state);
    const weights = this.weights.select(0, earlier.length);
    const next = [tendency, ...earlier].reduce((sum, term, age) => graph.fma(term, weights.select(0, age), sum), state);
    return [graph.mul(next, this.decay, out), tendency];
  }

  /** `steps` steps from a fresh start. */
  advance(graph: Graph, start: Tensor, steps: number): Tensor {
    let state = start;
    for (let step = 0, earlier: Tensor[] = []; step < steps; step++) {
      const [next, tendency] = this.step(graph, state, earlier);
      state = next;
      earlier = [tendency, ...earlier].slice(0, HISTORY - 1);
    }
    return state;
  }
}

import { createHash } from 'node:crypto';
import type { Graph } from '../../compute/graph';
import type { Tensor } from '../../compute/tensor';
import { DEPTH_AMPLITUDE, GRAVITY, MEAN_DEPTH, RADIUS } from './planet';
import type { SphericalTransform } from './transform';

/** The usual ratio of wind to wave speed, and that of the final evaluation. */
export const TRAINING_MACH = 0.2;
export const EVALUATION_MACH = 0.1;
const EXCITED_DEGREES = 80;

/** The key (int32 [2]) of sample `index` in a named stream. A sample depends on nothing else, so resuming is exact. */
export function sampleKey(seed: number, stream: string, index: number): Int32Array {
  const digest = createHash('sha256').update(`${seed} ${stream} ${index}`).digest();
  return Int32Array.of(digest.readInt32LE(0), digest.readInt32LE(4));
}

/** White noise in the lowest degrees over a fluid at rest. Vorticity and divergence have no global mean. */
export function randomStates(transform: SphericalTransform, mach: number): (graph: Graph, key: Tensor) => Tensor {
  const { orders, stateShape, dtype } = transform;
  const unit = Math.sqrt((2 * Math.PI) / (EXCITED_DEGREES * (EXCITED_DEGREES + 1)));
  const rotational = (mach * Math.sqrt(GRAVITY * MEAN_DEPTH)) / RADIUS;
  const deviations = new Float64Array(orders * 6 * orders);
  for (let row = 0; row < 6 * orders; row++) {
    const [m, imaginary, field] = [Math.floor(row / 6), row % 6 >= 3, row % 3];
    if (m === 0 && imaginary) continue;
    const deviation = unit * (field === 0 ? GRAVITY * DEPTH_AMPLITUDE : rotational);
    const first = field === 0 ? m : Math.max(m, 1);
    deviations.fill(deviation, row * orders + first, row * orders + Math.min(orders, EXCITED_DEGREES));
  }
  const rest = new Float64Array(deviations.length).fill(Math.sqrt(4 * Math.PI) * GRAVITY * MEAN_DEPTH, 0, 1);
  const spread = transform.constant('deviations', stateShape, deviations);
  const mean = transform.constant('rest', stateShape, rest);
  return (graph, key) => graph.fma(graph.randomNormal(graph.temporary(dtype, stateShape, 'noise'), key), spread, mean);
}

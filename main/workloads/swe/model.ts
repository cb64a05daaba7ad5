import type { Graph } from '../../compute/graph';
import type { Tensor } from '../../compute/tensor';
import type { Grid } from './grid';

/** A shallow-water model with its initial state, as operations on the compute graph. */
export interface Model {
  geometry: 'sphere' | 'plane';
  grid: Grid;
  dt: number;
  /** The first field over this is the depth. */
  gravity: number;
  /** Everything that one step hands to the next. A checkpoint is these tensors. */
  carried: Tensor[];
  /** The steps before this one each differ from the later ones, which are all alike. */
  regularFrom: number;
  start(graph: Graph): void;
  step(graph: Graph, index: number): void;
  /** [3, height, width]: (Φ, ζ, δ) on the sphere, (h, u, v) on the plane. */
  fields(graph: Graph): Tensor;
}

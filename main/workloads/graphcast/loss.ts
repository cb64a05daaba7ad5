import type { Graph } from '../../compute/graph';
import { persistent, type Tensor } from '../../compute/tensor';
import { quadratureWeights, type Grid } from '../swe/grid';
import type { Features } from './distribution/features';
import { CHANNELS } from './parameters';

export type LossName = 'l2' | 'l2sphere';

/** Sums of weighted squares, for each replica: of the error, of the target, and of the error of copying the input. */
export const SCORE_TERMS = 3;

/** A network's loss, beside those of the two forecasts that need no network. */
export interface Score {
  loss: number;
  /** Of predicting the mean, which is zero once normalised. */
  mean: number;
  copy: number;
}

/** The mean square, or its integral over the sphere summed over channels. Each partition sums its own grid nodes. */
export class Loss {
  private readonly weights: Tensor;

  constructor(
    readonly name: LossName,
    { height, width }: Grid,
    nodes: Features,
    real: 'float32' | 'float64',
  ) {
    if (name === 'l2') {
      this.weights = persistent('loss weight', real, [1, 1], [1 / (CHANNELS * height * width)]);
    } else {
      const areas = quadratureWeights(height).map((weight) => (2 * Math.PI * weight) / width);
      const values = Float64Array.from(nodes.localIds(), (node) => areas[Math.floor(node / width)]);
      this.weights = persistent('cell areas', real, [values.length, 1], values);
    }
  }

  /** This process's share of the loss, summed over its replicas. */
  total(graph: Graph, prediction: Tensor, target: Tensor): Tensor {
    return graph.sum(this.weightedSquares(graph, graph.sub(prediction, target)));
  }

  /** Writes this process's shares into `out`, which is [its replicas, SCORE_TERMS]. */
  terms(
    graph: Graph,
    { input, prediction, target }: Record<'input' | 'prediction' | 'target', Tensor>,
    out: Tensor,
  ): void {
    [graph.sub(prediction, target), target, graph.sub(input, target)].forEach((values, term) => {
      graph.sum(this.weightedSquares(graph, values).reshape([out.shape[0], -1]), [1], out.select(1, term));
    });
  }

  /** One replica's summed terms as a score. Outside training, the spherical loss is relative to the target. */
  score([error, target, copy]: ArrayLike<number> & Iterable<number>): Score {
    const scale = this.name === 'l2sphere' ? target : 1;
    return { loss: error / scale, mean: target / scale, copy: copy / scale };
  }

  private weightedSquares(graph: Graph, values: Tensor): Tensor {
    return graph.mul(graph.mul(values, this.weights), values);
  }
}

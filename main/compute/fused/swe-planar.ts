import type { Graph } from '../graph';
import { sameShape } from '../layout';
import { defineFused, demand } from '../operation';
import type { FusedOperation } from '../operation';
import type { Tensor } from '../tensor';
import { plainOperands } from './swe/legendre';

export const PLANAR_GRAVITY = 1;
/** How far the fourth-order differences reach. */
const HALO = 2;

/** The fields' last two dimensions are x and y. Gives them shifted periodically along one of those. */
function shifts(graph: Graph, values: Tensor, dim: 1 | 2): (by: number) => Tensor {
  const size = values.shape[dim];
  const padded = graph.temporary(values.dtype, values.shape.with(dim, size + 2 * HALO), 'periodic');
  graph.copy(values.slice(dim, size - HALO), padded.slice(dim, 0, HALO));
  graph.copy(values, padded.slice(dim, HALO, HALO + size));
  graph.copy(values.slice(dim, 0, HALO), padded.slice(dim, HALO + size));
  return (by) => padded.slice(dim, HALO + by, HALO + by + size);
}

function derivative(graph: Graph, values: Tensor, dim: 1 | 2): Tensor {
  const at = shifts(graph, values, dim);
  const difference = graph.sub(graph.mul(graph.sub(at(1), at(-1)), 8), graph.sub(at(2), at(-2)));
  return graph.mul(difference, values.shape[dim] / 12);
}

function secondDerivative(graph: Graph, values: Tensor, dim: 1 | 2): Tensor {
  const at = shifts(graph, values, dim);
  const difference = graph.sub(graph.mul(graph.add(at(1), at(-1)), 16), graph.add(at(2), at(-2)));
  return graph.mul(graph.sub(difference, graph.mul(values, 30)), values.shape[dim] ** 2 / 12);
}

/** [(h, hu, hv) on the periodic unit square] → [its rate of change], in conservative form with g = 1. */
export const swePlanarTendency: FusedOperation<{ viscosity: number }> = defineFused<{ viscosity: number }>({
  name: 'swePlanarTendency',
  inPlace: () => false,
  supports: (_, call) => plainOperands(call),

  check({ inputs: [state], outputs: [tendency] }) {
    const [fields, ...sides] = state.shape;
    demand(fields === 3 && sides.length === 2 && Math.min(...sides) >= HALO, 'the state must be [3, x, y]');
    demand(sameShape(state.shape, tendency.shape), 'the tendency must have the shape of the state');
  },

  expand(graph, { inputs: [state], outputs: [tendency], attributes: { viscosity } }) {
    const depth = state.select(0, 0);
    const velocity = graph.div(state.slice(0, 1), depth);
    const pressure = graph.mul(graph.mul(depth, depth), PLANAR_GRAVITY / 2);
    const [alongX, alongY] = ([1, 2] as const).map((dim) => {
      const flux = graph.mul(state, velocity.select(0, dim - 1));
      graph.add(flux.select(0, dim), pressure, flux.select(0, dim));
      return derivative(graph, flux, dim);
    });
    graph.map('neg', [graph.add(alongX, alongY)], tendency);
    const diffusion = graph.add(secondDerivative(graph, velocity, 1), secondDerivative(graph, velocity, 2));
    graph.add(tendency.slice(0, 1), graph.mul(diffusion, viscosity), tendency.slice(0, 1));
  },

  cases: (
    [
      ['float32', 5, 7],
      ['float64', 19, 12],
      ['float32', 70, 133],
    ] as const
  ).map(([dtype, ...sides]) => ({
    name: `${dtype}, ${sides.join(' by ')}`,
    quick: sides[0] < 20,
    build(graph, data) {
      const outputs = [data.output(dtype, [3, ...sides])];
      const inputs = [data.random(dtype, [3, ...sides], 0.5, 1.5)];
      graph.call(swePlanarTendency, { inputs, outputs, attributes: { viscosity: 0.01 } });
      return outputs;
    },
  })),
});

import { sameShape } from '../layout';
import { defineFused, demand } from '../operation';
import type { FusedOperation } from '../operation';
import { CASE_SIZES, RING_MULTIPLE, fitsOnChip, plainOperands } from './swe/legendre';

/** [longitude, m, real/imaginary]: e^(−imλ) at λ = 2π (j + shift) / points. */
export function fourierBasis(points: number, orders: number, shift: number): Float64Array {
  const roots = Float64Array.from({ length: 4 * points }, (_, at) =>
    (at % 2 ? Math.sin : Math.cos)((-Math.PI * (at >> 1)) / points),
  );
  const basis = new Float64Array(2 * points * orders);
  for (let j = 0; j < points; j++) {
    for (let m = 0; m < orders; m++) {
      const root = (m * (2 * j + 2 * shift)) % (2 * points);
      basis[2 * (j * orders + m)] = roots[2 * root];
      basis[2 * (j * orders + m) + 1] = roots[2 * root + 1];
    }
  }
  return basis;
}

/**
 * The basis of `sweFluxes`. Quadratic products of L orders are free of aliasing on 3L − 2 longitudes, however many the
 * user's grid has. Half a step off the meridian, each quadrant mirrors the first, and kernels read only that one.
 */
export function productBasis(orders: number): { points: number; values: Float64Array } {
  const points = 16 * Math.ceil((3 * orders - 2) / 16);
  return { points, values: fourierBasis(points, orders, 0.5) };
}

/** [the modes of Φ, ζ, u, v; basis; f at each latitude] → [the modes of uΦ, uη, vΦ, vη, (u² + v²)/2], with η = ζ + f. */
export const sweFluxes: FusedOperation = defineFused({
  name: 'sweFluxes',
  inPlace: () => false,

  supports(device, call) {
    const [points, orders] = call.inputs[1].shape;
    return plainOperands(call) && fitsOnChip(device, call, 10 * points + 16 * orders);
  },

  check({ inputs: [modes, basis, coriolis], outputs: [fluxes] }) {
    const [orders, points, rings] = [modes.shape[0], basis.shape[0], coriolis.shape[1]];
    demand(
      sameShape(modes.shape, [orders, 2, 4, 2, rings]) && sameShape(fluxes.shape, [orders, 2, 5, 2, rings]),
      'four fields of modes give five',
    );
    demand(sameShape(basis.shape, [points, orders, 2]) && points % 16 === 0, 'the basis must be [16 n, m, 2]');
    demand(sameShape(coriolis.shape, [2, rings]) && rings % RING_MULTIPLE === 0, 'f must be [2, 16 n]');
  },

  expand(graph, { inputs: [modes, basis, coriolis], outputs: [fluxes] }) {
    const [points, rows, latitudes] = [basis.shape[0], 2 * basis.shape[1], coriolis.size];
    const waves = basis.reshape([points, rows]);
    const grid = graph
      .matmul(waves, modes.reshape([rows, 4 * latitudes]), { precision: 'exact' })
      .reshape([points, 4, latitudes]);
    graph.add(grid.select(1, 1), coriolis.reshape([latitudes]), grid.select(1, 1));

    const products = graph.temporary(modes.dtype, [points, 5, latitudes], 'products');
    const wind = grid.slice(1, 2);
    graph.mul(
      wind.unsqueeze(2),
      grid.slice(1, 0, 2).unsqueeze(1),
      products.slice(1, 0, 4).reshape([points, 2, 2, latitudes]),
    );
    const squares = graph.mul(wind, wind);
    graph.mul(graph.add(squares.select(1, 0), squares.select(1, 1)), 0.5, products.select(1, 4));

    graph.matmul(waves.transpose(), products.reshape([points, 5 * latitudes]), {
      out: fluxes.reshape([rows, 5 * latitudes]),
      precision: 'exact',
    });
  },

  cases: CASE_SIZES.map(({ dtype, orders, rings, quick }) => ({
    name: `${dtype}, ${orders} orders, ${rings} rings`,
    quick,
    build(graph, data) {
      const { points, values } = productBasis(orders);
      const inputs = [
        data.random(dtype, [orders, 2, 4, 2, rings]),
        data.values(dtype, [points, orders, 2], values),
        data.random(dtype, [2, rings]),
      ];
      const outputs = [data.output(dtype, [orders, 2, 5, 2, rings])];
      graph.call(sweFluxes, { inputs, outputs, attributes: {} });
      return outputs;
    },
  })),
});

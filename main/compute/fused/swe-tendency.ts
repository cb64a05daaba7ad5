import { sameShape } from '../layout';
import { defineFused, demand } from '../operation';
import type { FusedOperation } from '../operation';
import {
  CASE_SIZES,
  checkTables,
  factor,
  fields,
  legendreProjection,
  supportsTables,
  randomOperands,
  ringScale,
  zonalDerivative,
} from './swe/legendre';

/** [state, table, factors, scales, the modes of uΦ, uη, vΦ, vη and kinetic energy] → [d state / dt]. */
export const sweTendency: FusedOperation = defineFused({
  name: 'sweTendency',
  inPlace: () => false,
  supports: supportsTables,

  check({ inputs, outputs: [tendency] }) {
    const { orders, rings } = checkTables(inputs);
    demand(sameShape(inputs[4].shape, [orders, 2, 5, 2, rings]), 'the fluxes must be [m, 2, 5, 2, rings]');
    demand(sameShape(tendency.shape, inputs[0].shape), 'the tendency must have the shape of the state');
  },

  expand(graph, { inputs: [state, table, factors, scales, fluxes], outputs: [tendency] }) {
    const degrees = state.shape[3];
    const weighted = graph.temporary(fluxes.dtype, fluxes.shape, 'weighted fluxes');
    graph.mul(fields(fluxes, 0, 4), ringScale(scales, 'vector'), fields(weighted, 0, 4));
    graph.mul(fields(fluxes, 4), ringScale(scales, 'scalar'), fields(weighted, 4));
    const projected = legendreProjection(graph, weighted, table, factors);

    const flux = fields(projected, 0, 4);
    const zonal = zonalDerivative(graph, flux.slice(3, 0, degrees), factors);
    const meridional = graph.mul(flux.slice(3, 1), factor(factors, 'above', degrees));
    const lowered = graph.mul(flux.slice(3, 0, degrees - 1), factor(factors, 'below', degrees).slice(3, 1));
    graph.sub(meridional.slice(3, 1), lowered, meridional.slice(3, 1));

    // dΦ/dt = −div(uΦ, vΦ), dζ/dt = −div(uη, vη), dδ/dt = curl(uη, vη) − ∇²(Φ + kinetic energy).
    graph.map('neg', [graph.add(fields(zonal, 0, 2), fields(meridional, 2, 2))], fields(tendency, 0, 2));
    const curl = graph.sub(fields(zonal, 3), fields(meridional, 1));
    const energy = graph.add(fields(state, 0), fields(projected, 4).slice(3, 0, degrees));
    graph.sub(curl, graph.mul(energy, factor(factors, 'laplacian', degrees)), fields(tendency, 2));
  },

  cases: CASE_SIZES.map(({ dtype, orders, rings, quick }) => ({
    name: `${dtype}, ${orders} orders, ${rings} rings`,
    quick,
    build(graph, data) {
      const inputs = [...randomOperands(data, dtype, orders, rings), data.random(dtype, [orders, 2, 5, 2, rings])];
      const outputs = [data.output(dtype, [orders, 2, 3, orders])];
      graph.call(sweTendency, { inputs, outputs, attributes: {} });
      return outputs;
    },
  })),
});

import { sameShape } from '../layout';
import { defineFused, demand } from '../operation';
import type { FusedOperation } from '../operation';
import {
  CASE_SIZES,
  checkTables,
  factor,
  fields,
  legendreSum,
  supportsTables,
  randomOperands,
  ringScale,
  zonalDerivative,
} from './swe/legendre';

/** [state (Φ, ζ, δ), table, factors, scales] → [the modes of Φ, ζ, u, v]. */
export const sweSynthesis: FusedOperation = defineFused({
  name: 'sweSynthesis',
  inPlace: () => false,
  supports: supportsTables,

  check({ inputs, outputs: [modes] }) {
    const { orders, rings } = checkTables(inputs);
    demand(sameShape(modes.shape, [orders, 2, 4, 2, rings]), 'the modes must be [m, 2, 4, 2, rings]');
  },

  expand(graph, { inputs: [state, table, factors, scales], outputs: [modes] }) {
    const degrees = state.shape[3];
    const all = graph.full(state.dtype, [degrees, 2, 4, degrees + 1], 0);
    graph.copy(fields(state, 0, 2), fields(all, 0, 2).slice(3, 0, degrees));

    // With ψ and χ side by side: u = ∂θ ψ + ∂λ χ, and v = ∂λ ψ − ∂θ χ.
    const potentials = graph.mul(fields(state, 1, 2), factor(factors, 'potential', degrees));
    const wind = fields(all, 2, 2);
    graph.mul(potentials, factor(factors, 'above', degrees), wind.slice(3, 1));
    const lowered = graph.mul(potentials, factor(factors, 'below', degrees)).slice(3, 1);
    graph.sub(wind.slice(3, 0, degrees - 1), lowered, wind.slice(3, 0, degrees - 1));
    graph.map('neg', [fields(wind, 1)], fields(wind, 1));
    const zonal = zonalDerivative(graph, potentials, factors);
    for (const component of [0, 1]) {
      const target = fields(wind, component).slice(3, 0, degrees);
      graph.add(target, fields(zonal, 1 - component), target);
    }

    const sums = legendreSum(graph, all, table, factors);
    graph.mul(fields(sums, 0, 2), ringScale(scales, 'scalar'), fields(modes, 0, 2));
    graph.mul(fields(sums, 2, 2), ringScale(scales, 'vector'), fields(modes, 2, 2));
  },

  cases: CASE_SIZES.map(({ dtype, orders, rings, quick }) => ({
    name: `${dtype}, ${orders} orders, ${rings} rings`,
    quick,
    build(graph, data) {
      const outputs = [data.output(dtype, [orders, 2, 4, 2, rings])];
      graph.call(sweSynthesis, { inputs: randomOperands(data, dtype, orders, rings), outputs, attributes: {} });
      return outputs;
    },
  })),
});

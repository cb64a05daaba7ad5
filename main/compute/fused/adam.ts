import type { ConformanceCase } from '../conformance/case';
import type { Graph } from '../graph';
import { sameShape } from '../layout';
import { defineFused, demand } from '../operation';
import type { Tensor } from '../tensor';

export interface AdamState {
  parameters: Tensor;
  gradients: Tensor;
  /** The running means of the gradient and of its square. */
  first: Tensor;
  second: Tensor;
  /** The two values of `adamSchedule`. They are a tensor, so that one recorded plan serves every step. */
  schedule: Tensor;
}

const SETTINGS = { firstDecay: 0.9, secondDecay: 0.999, epsilon: 1e-8 };

/** The learning rate with the first moment's bias correction, and the second's correction. Steps count from 1. */
export function adamSchedule(rate: number, step: number): number[] {
  return [rate / (1 - SETTINGS.firstDecay ** step), 1 / (1 - SETTINGS.secondDecay ** step)];
}

function adamCase(count: number): ConformanceCase {
  return {
    name: `adam of ${count} parameters`,
    quick: count < 100,
    build(graph, data) {
      const [parameters, gradients, first] = [0, 1, 2].map(() => data.random('float32', [count]));
      const second = data.random('float32', [count], 0.01, 1);
      adam(graph, {
        parameters,
        gradients,
        first,
        second,
        schedule: data.values('float32', [2], adamSchedule(0.1, 3)),
      });
      return [parameters, first, second];
    },
  };
}

/** [gradients, schedule, parameters, first, second] → [parameters, first, second], after Kingma and Ba (2015). */
export const adamUpdate = defineFused<typeof SETTINGS>({
  name: 'adam',
  check({ inputs: [gradients, schedule, ...state] }) {
    const alike = gradients.rank === 1 && state.every(({ shape }) => sameShape(shape, gradients.shape));
    demand(alike && sameShape(schedule.shape, [2]), 'it takes vectors of one length and a schedule of two values');
  },
  expand(graph, { inputs: [gradients, schedule], outputs: [parameters, first, second], attributes }) {
    const blend = (mean: Tensor, value: Tensor, decay: number): Tensor =>
      graph.add(graph.mul(mean, decay), graph.mul(value, 1 - decay), mean);
    blend(first, gradients, attributes.firstDecay);
    blend(second, graph.mul(gradients, gradients), attributes.secondDecay);
    const spread = graph.add(graph.map('sqrt', [graph.mul(second, schedule.slice(0, 1, 2))]), attributes.epsilon);
    graph.sub(parameters, graph.div(graph.mul(first, schedule.slice(0, 0, 1)), spread), parameters);
  },
  supports: (_, { inputs }) => inputs.every(({ dtype, contiguous }) => dtype === 'float32' && contiguous),
  cases: [adamCase(37), adamCase(40_003)],
});

/** Updates the parameters and both moments in place. */
export function adam(graph: Graph, { parameters, gradients, first, second, schedule }: AdamState): void {
  const state = [parameters, first, second];
  graph.call(adamUpdate, { inputs: [gradients, schedule, ...state], outputs: state, attributes: SETTINGS });
}

import { allReduce, allToAll, type Communicator, type Rows } from '../../../compute/collectives';
import type { Graph } from '../../../compute/graph';
import { defineFused, type FusedOperation } from '../../../compute/operation';
import type { Tensor } from '../../../compute/tensor';
import type { Layout } from './layout';

/** A layout with the means to reach its other processes, if there are any. */
export interface Team extends Layout {
  links?: Communicator;
}

function collective(name: string, definition: Pick<FusedOperation, 'expand' | 'gradient'>): FusedOperation {
  return defineFused({ name, collective: true, supports: () => false, cases: [], ...definition });
}

/** An all-to-all whose gradient returns each segment to the process that sent it. */
export function exchange(graph: Graph, links: Communicator, { send, sendRows, receive, receiveRows }: Rows): void {
  const operation = collective('exchange', {
    expand: (inner, { inputs, outputs }) =>
      allToAll(inner, links, { send: inputs[0], sendRows, receive: outputs[0], receiveRows }),
    gradient: (inner, { inputs, outputs }, adjoints) =>
      allToAll(inner, links, {
        send: adjoints.orZeros(outputs[0]),
        sendRows: receiveRows,
        receive: adjoints.destination(inputs[0]),
        receiveRows: sendRows,
      }),
  });
  graph.call(operation, { inputs: [send], outputs: [receive], attributes: {} });
}

/**
 * Marks weights that every process holds. Record it before their first use: it does nothing going forward, and the
 * backward pass reaches it just when their gradient is complete, and sums that over the processes.
 */
export function markShared(graph: Graph, links: Communicator, weights: Tensor): void {
  const operation = collective('share', {
    expand: () => undefined,
    gradient: (inner, { inputs }, adjoints) => allReduce(inner, links, adjoints.orZeros(inputs[0])),
  });
  graph.call(operation, { inputs: [weights], outputs: [], attributes: {} });
}

import type { Graph } from '../../../compute/graph';
import { defineFused, type FusedOperation } from '../../../compute/operation';
import type { Tensor } from '../../../compute/tensor';
import type { Layout } from './layout';

/** Rows grouped by peer, with a count for every process. */
export interface Transfer {
  send: Tensor;
  sendRows: readonly number[];
  receive: Tensor;
  receiveRows: readonly number[];
}

/** The collectives among all processes of a run. */
export interface Links {
  allToAll(graph: Graph, transfer: Transfer): void;
  /** Sums in place. */
  allReduce(graph: Graph, tensor: Tensor): void;
}

/** A layout with the means to reach its other processes, if there are any. */
export interface Team extends Layout {
  links?: Links;
}

function collective(name: string, definition: Pick<FusedOperation, 'expand' | 'gradient'>): FusedOperation {
  return defineFused({ name, collective: true, supports: () => false, cases: [], ...definition });
}

/** An all-to-all whose gradient returns each segment to the process that sent it. */
export function exchange(graph: Graph, links: Links, { send, sendRows, receive, receiveRows }: Transfer): void {
  const operation = collective('exchange', {
    expand: (inner, { inputs, outputs }) =>
      links.allToAll(inner, { send: inputs[0], sendRows, receive: outputs[0], receiveRows }),
    gradient: (inner, { inputs, outputs }, adjoints) =>
      links.allToAll(inner, {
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
export function markShared(graph: Graph, links: Links, weights: Tensor): void {
  const operation = collective('share', {
    expand: () => undefined,
    gradient: (inner, { inputs }, adjoints) => links.allReduce(inner, adjoints.orZeros(inputs[0])),
  });
  graph.call(operation, { inputs: [weights], outputs: [], attributes: {} });
}

import { allReduce, allToAllInHalves, type Communicator, type Halves, type Rows } from '../../../compute/collectives';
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

/**
 * An all-to-all whose gradient returns each segment to the process that sent it. What `meanwhile` records runs while
 * the rows travel, and its gradient while theirs travel back.
 */
export function exchange(graph: Graph, links: Communicator, rows: Rows, meanwhile?: () => void): void {
  const { sendRows, receive, receiveRows } = rows;
  // The copy has no other reader, so the gradient that comes back needs no adding to another.
  const send = graph.copy(rows.send);
  const outward = allToAllInHalves(links, { ...rows, send });
  let homeward: Halves;
  const sending = collective('send', { expand: outward.start, gradient: (inner) => homeward.wait(inner) });
  const receiving = collective('receive', {
    expand: outward.wait,
    gradient(inner, _, adjoints) {
      homeward = allToAllInHalves(links, {
        send: adjoints.orZeros(receive),
        sendRows: receiveRows,
        receive: adjoints.destination(send),
        receiveRows: sendRows,
      });
      homeward.start(inner);
    },
  });
  graph.call(sending, { inputs: [send], outputs: [], attributes: {} });
  meanwhile?.();
  graph.call(receiving, { inputs: [send], outputs: [receive], attributes: {} });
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

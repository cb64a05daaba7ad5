import { sum } from '../support/collections';
import type { Device } from './device';
import { BYTES } from './dtype';
import { sizeOf } from './layout';
import { Communicator, type Exchange, type Transfer } from './native/communicator';
import type { Place } from './native/encode';
import { demand, type Operation } from './operation';
import type { PlanDispatch } from './planner/plan';
import type { Tape } from './tape';
import { persistent, transient, type Tensor } from './tensor';

export type { Communicator, Exchange };

/** All the ranks that Slurm or mpirun started. Every rank calls this once, with the device that it computes on. */
export const joinWorld = (device: Device): Communicator => Communicator.world(device);

/** Every start updates this, which keeps collectives in program order on all ranks. Otherwise they could deadlock. */
const ORDER = persistent('order of collectives', 'int32', [1]);

type Attributes = Omit<Transfer, 'kind'> & { communicator: number };

/** [send, order] → [receive, request, order]. */
const start = (name: Transfer['kind']): Operation<Attributes> => ({
  name,
  inPlace: (input) => name !== 'allToAll' || input > 0,
  check({ inputs: [send], outputs: [receive] }) {
    demand(
      send.contiguous && receive.contiguous && send.dtype === receive.dtype,
      'it takes contiguous tensors of a type',
    );
    demand(name !== 'allReduce' || send.dtype !== 'bfloat16', 'sums among ranks must be float32 or wider');
    demand(name !== 'allToAll' || send.storage !== receive.storage, 'it sends and receives in different storages');
  },
});

/** [send, request] → [receive, request]. It names both tensors so that nothing touches them while they travel. */
const wait: Operation<{ communicator: number }> = { name: 'wait', inPlace: () => true };

/** A collective's two halves. What is recorded between them runs while the tensors travel. */
export interface Halves {
  start: (graph: Tape) => void;
  wait: (graph: Tape) => void;
}

function halves({ id }: Communicator, send: Tensor, receive: Tensor, { kind, ...rest }: Transfer): Halves {
  const request = transient(`${kind} request`, 'int32', [1]);
  const attributes = { ...rest, communicator: id };
  return {
    start: (graph) =>
      graph.call(start(kind), { inputs: [send, ORDER], outputs: [receive, request, ORDER], attributes }),
    wait: (graph) =>
      graph.call(wait, { inputs: [send, request], outputs: [receive, request], attributes: { communicator: id } }),
  };
}

function record(graph: Tape, collective: Halves, result: Tensor): Tensor {
  collective.start(graph);
  collective.wait(graph);
  return result;
}

export interface Rows {
  /** Rows grouped by the rank they go to, in rank order. */
  send: Tensor;
  sendRows: readonly number[];
  /** Rows grouped by the rank they come from. */
  receive: Tensor;
  receiveRows: readonly number[];
}

export function allToAllInHalves(ranks: Communicator, { send, sendRows, receive, receiveRows }: Rows): Halves {
  const bytesOf = (tensor: Tensor, rows: readonly number[]): number[] => {
    const whole = rows.every((count) => Number.isInteger(count) && count >= 0);
    demand(
      whole && rows.length === ranks.size && sum(rows) === tensor.shape[0],
      `allToAll needs ${ranks.size} counts that add up to the rows of ${tensor}, not [${rows.join(', ')}].`,
    );
    return rows.map((count) => count * sizeOf(tensor.shape.slice(1)) * BYTES[tensor.dtype]);
  };
  const [sendBytes, receiveBytes] = [bytesOf(send, sendRows), bytesOf(receive, receiveRows)];
  demand(
    sendBytes[ranks.rank] === receiveBytes[ranks.rank],
    'allToAll must receive from its own rank what it sends to it.',
  );
  return halves(ranks, send, receive, { kind: 'allToAll', sendBytes, receiveBytes });
}

/** After `graph.gather`, this is the indexed all-to-all. With zeros for all but a root, it gathers or scatters. */
export function allToAll(graph: Tape, ranks: Communicator, rows: Rows): Tensor {
  return record(graph, allToAllInHalves(ranks, rows), rows.receive);
}

function inPlace(graph: Tape, ranks: Communicator, tensor: Tensor, how: Omit<Transfer, `${string}Bytes`>): Tensor {
  const bytes = [tensor.bytes];
  return record(graph, halves(ranks, tensor, tensor, { ...how, sendBytes: bytes, receiveBytes: bytes }), tensor);
}

/** In place. Every rank ends with the same values. */
export function allReduce(graph: Tape, ranks: Communicator, tensor: Tensor, combine: 'sum' | 'max' = 'sum'): Tensor {
  return inPlace(graph, ranks, tensor, { kind: 'allReduce', combine, dtype: tensor.dtype });
}

/** In place. */
export function broadcast(graph: Tape, ranks: Communicator, tensor: Tensor, root = 0): Tensor {
  return inPlace(graph, ranks, tensor, { kind: 'broadcast', root });
}

/** Binds a planned start to the memory that it sends from and receives into. */
export function prepareExchange({ operation, attributes }: PlanDispatch, from: Place, to: Place): Exchange {
  const { communicator, ...transfer } = attributes as unknown as Attributes;
  return Communicator.withId(communicator).prepare({ ...transfer, kind: operation as Transfer['kind'] }, from, to);
}

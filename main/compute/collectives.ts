import type { Device } from './device';
import { BYTES } from './dtype';
import { sizeOf } from './layout';
import { Communicator, type Exchange, type Transfer } from './native/communicator';
import type { Place } from './native/encode';
import { demand, type Operation } from './operation';
import type { PlanDispatch } from './planner/plan';
import type { Tape } from './tape';
import { persistent, type Tensor } from './tensor';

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

function record(graph: Tape, { id }: Communicator, send: Tensor, receive: Tensor, { kind, ...rest }: Transfer): Tensor {
  const request = graph.temporary('int32', [1], `${kind} request`);
  const attributes = { ...rest, communicator: id };
  graph.call(start(kind), { inputs: [send, ORDER], outputs: [receive, request, ORDER], attributes });
  graph.call(wait, { inputs: [send, request], outputs: [receive, request], attributes: { communicator: id } });
  return receive;
}

export interface Rows {
  /** Rows grouped by the rank they go to, in rank order. */
  send: Tensor;
  sendRows: readonly number[];
  /** Rows grouped by the rank they come from. */
  receive: Tensor;
  receiveRows: readonly number[];
}

/** After `graph.gather`, this is the indexed all-to-all. With zeros for all but a root, it gathers or scatters. */
export function allToAll(graph: Tape, ranks: Communicator, { send, sendRows, receive, receiveRows }: Rows): Tensor {
  const bytesOf = (tensor: Tensor, rows: readonly number[]): number[] => {
    const whole = rows.every((count) => Number.isInteger(count) && count >= 0);
    demand(
      whole && rows.length === ranks.size && rows.reduce((sum, count) => sum + count, 0) === tensor.shape[0],
      `allToAll needs ${ranks.size} counts that add up to the rows of ${tensor}, not [${rows.join(', ')}].`,
    );
    return rows.map((count) => count * sizeOf(tensor.shape.slice(1)) * BYTES[tensor.dtype]);
  };
  const [sendBytes, receiveBytes] = [bytesOf(send, sendRows), bytesOf(receive, receiveRows)];
  demand(
    sendBytes[ranks.rank] === receiveBytes[ranks.rank],
    'allToAll must receive from its own rank what it sends to it.',
  );
  return record(graph, ranks, send, receive, { kind: 'allToAll', sendBytes, receiveBytes });
}

/** In place. Every rank ends with the same values. */
export function allReduce(graph: Tape, ranks: Communicator, tensor: Tensor, combine: 'sum' | 'max' = 'sum'): Tensor {
  const bytes = [tensor.bytes];
  const { dtype } = tensor;
  return record(graph, ranks, tensor, tensor, {
    kind: 'allReduce',
    sendBytes: bytes,
    receiveBytes: bytes,
    combine,
    dtype,
  });
}

/** In place. */
export function broadcast(graph: Tape, ranks: Communicator, tensor: Tensor, root = 0): Tensor {
  const bytes = [tensor.bytes];
  return record(graph, ranks, tensor, tensor, { kind: 'broadcast', sendBytes: bytes, receiveBytes: bytes, root });
}

/** Binds a planned start to the memory that it sends from and receives into. */
export function prepareExchange({ operation, attributes }: PlanDispatch, from: Place, to: Place): Exchange {
  const { communicator, ...transfer } = attributes as unknown as Attributes;
  return Communicator.withId(communicator).prepare({ ...transfer, kind: operation as Transfer['kind'] }, from, to);
}

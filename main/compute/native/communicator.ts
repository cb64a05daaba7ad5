import { sum } from '../../support/collections';
import type { Device, DeviceInfo } from '../device';
import type { DType } from '../dtype';
import { loadModule, type Backend } from './addon';
import type { Place } from './encode';

export interface Transfer {
  kind: 'allToAll' | 'allReduce' | 'broadcast';
  /** Per rank for an all-to-all, and else one number. */
  sendBytes: readonly number[];
  receiveBytes: readonly number[];
  dtype?: DType;
  combine?: 'sum' | 'max';
  root?: number;
}

export interface Exchange {
  start: () => void;
  wait: () => void;
}

/** An address on the host or the GPU, or bytes of JavaScript's. */
type Memory = bigint | Uint8Array;

interface Group {
  id: number;
  rank: number;
  size: number;
}

/** native/comm/binding.cc. */
interface CommModule {
  world(): Group;
  split(group: number, colour: number, key: number): Group;
  /** Returns a request. */
  start(group: number, transfer: Transfer, send: Memory, receive: Memory): number;
  wait(request: number): void;
  /** Whether every rank now has NCCL on a GPU of its own. */
  openNccl(group: number): boolean;
  enqueueNccl(group: number, transfer: Transfer, send: bigint, receive: bigint, stream: bigint): void;
  closeNccl(group: number): void;
  /** Finalises after status 0, and else ends every rank. */
  leave(status: number): void;
}

/** A group of ranks. They must all make the same calls in the same order. */
export class Communicator {
  private static readonly all = new Map<number, Communicator>();

  readonly id: number;
  readonly rank: number;
  readonly size: number;
  /** How tensors travel: by MPI from the CPU's memory, by NCCL between GPUs, or by MPI through copies on the host. */
  readonly transport: 'mpi' | 'nccl' | 'staged';

  private constructor(
    private readonly comm: CommModule,
    private readonly device: { backend: Backend; info: DeviceInfo },
    group: Group,
  ) {
    ({ id: this.id, rank: this.rank, size: this.size } = group);
    Communicator.all.set(this.id, this);
    const { kind } = device.info;
    const allCuda = this.allGatherHost([Number(kind === 'cuda')]).every(Boolean);
    // Makes the GPU current, which is how NCCL learns of it.
    if (allCuda) device.backend.fork();
    this.transport = kind === 'cpu' ? 'mpi' : allCuda && comm.openNccl(this.id) ? 'nccl' : 'staged';
  }

  static world(device: Device): Communicator {
    if (!('backend' in device)) throw new Error('Collectives need a native device.');
    const comm = loadModule<CommModule>('comm');
    // A rank that fails must not finalise, which would wait for ranks that are waiting for it.
    if (Communicator.all.size === 0) process.once('exit', (status) => comm.leave(status));
    return new Communicator(comm, { backend: device.backend as Backend, info: device.info }, comm.world());
  }

  static withId(id: number): Communicator {
    return Communicator.all.get(id)!;
  }

  /** Ranks of one colour form a group, numbered in order of key. */
  split(colour: number, key: number): Communicator {
    return new Communicator(this.comm, this.device, this.comm.split(this.id, colour, key));
  }

  /** Every rank's values, joined in rank order. All must give as many. It also serves as a barrier. */
  allGatherHost(values: ArrayLike<number>): Float64Array {
    const parts = new Array<ArrayLike<number>>(this.size).fill(values);
    return this.allToAllHost(parts, new Array<number>(this.size).fill(values.length));
  }

  /** Sends each rank its part, of any length, and gives what each sent to this one, bit for bit. */
  exchangeHost(parts: readonly ArrayLike<number>[]): Float64Array[] {
    const lengths = parts.map(({ length }) => [length]);
    const counts = [...this.allToAllHost(lengths, new Array<number>(this.size).fill(1))];
    const received = this.allToAllHost(parts, counts);
    let at = 0;
    return counts.map((count) => received.subarray(at, (at += count)));
  }

  private allToAllHost(parts: readonly ArrayLike<number>[], receiveCounts: readonly number[]): Float64Array {
    const sendCounts = parts.map(({ length }) => length);
    const [send, receive] = [sendCounts, receiveCounts].map((counts) => new Float64Array(sum(counts)));
    parts.reduce((at, part) => (send.set(part, at), at + part.length), 0);
    const [sendBytes, receiveBytes] = [sendCounts, receiveCounts].map((counts) => counts.map((count) => 8 * count));
    const transfer: Transfer = { kind: 'allToAll', sendBytes, receiveBytes };
    this.comm.wait(this.comm.start(this.id, transfer, new Uint8Array(send.buffer), new Uint8Array(receive.buffer)));
    return receive;
  }

  prepare(transfer: Transfer, from: Place, to: Place): Exchange {
    const { comm, id } = this;
    const { backend } = this.device;
    const [source, target] = [from, to].map(({ buffer, byteOffset }) => backend.address(buffer) + BigInt(byteOffset));
    let request = 0;
    if (this.transport === 'mpi') {
      return { start: () => (request = comm.start(id, transfer, source, target)), wait: () => comm.wait(request) };
    }
    if (this.transport === 'nccl') {
      return {
        start: () => comm.enqueueNccl(id, transfer, source, target, backend.fork()),
        wait: () => backend.join(),
      };
    }
    const send = new Uint8Array(sum(transfer.sendBytes));
    const receive = transfer.kind === 'allToAll' ? new Uint8Array(sum(transfer.receiveBytes)) : send;
    return {
      start() {
        backend.read(from.buffer, from.byteOffset, send);
        request = comm.start(id, transfer, send, receive);
      },
      wait() {
        comm.wait(request);
        backend.write(to.buffer, to.byteOffset, receive);
      },
    };
  }

  /** Call it before closing the device. It never waits for other ranks, so it is safe after a failure. */
  close(): void {
    this.comm.closeNccl(this.id);
  }
}

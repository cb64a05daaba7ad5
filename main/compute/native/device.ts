import { cpus } from 'node:os';
import { UserError } from '../../support/errors';
import { formatCount } from '../../support/units';
import type { Device, DeviceInfo, DeviceKind, Program } from '../device';
import { BYTES, hostArray, type HostArray } from '../dtype';
import type { Graph } from '../graph';
import { checkHostAccess } from '../host-access';
import { arenaBuffers } from '../planner/memory';
import type { PlanOptions } from '../planner/plan';
import { planGraph, type PlannedGraph } from '../planner/planner';
import { wholeOf, type Storage, type Tensor } from '../tensor';
import { loadModule, type Backend, type NativeInfo } from './addon';
import { Memory, type Allocation } from './memory';
import { NativeProgram } from './program';
import { download, upload } from './transfer';

/** The CPU module knows its instruction set; Node knows the processor's name and any container's limit on memory. */
export function completeInfo(kind: DeviceKind, ordinal: number, info: NativeInfo): DeviceInfo {
  if (kind !== 'cpu') return { ...info, kind, ordinal };
  const name = `${cpus()[0]?.model.trim() ?? 'CPU'} (${info.name})`;
  return {
    ...info,
    kind,
    ordinal,
    name,
    memoryBytes: Math.min(info.memoryBytes, process.constrainedMemory() || Infinity),
  };
}

/** A back end as it is, unchecked. `openDevice` gives one that has passed its self-check. */
export class NativeDevice implements Device {
  readonly info: DeviceInfo;
  readonly backend: Backend;
  private readonly pool: Memory;
  private readonly residents = new Map<Storage, Allocation>();

  constructor(kind: DeviceKind, ordinal = 0, threads = 1) {
    this.backend = new (loadModule(kind).Device)(ordinal, threads);
    this.info = completeInfo(kind, ordinal, this.backend.info());
    this.pool = new Memory(this.backend, this.info);
  }

  get memory(): Device['memory'] {
    return { ...this.pool.usage };
  }

  /** Starts the peak afresh, so that it leaves out the self-check. */
  forgetPeak(): this {
    this.pool.usage.peakBytes = this.pool.usage.bytes;
    return this;
  }

  compile(graph: Graph, options?: PlanOptions): Program {
    return this.record(planGraph(graph, this.info, options));
  }

  record({ plan, storages }: PlannedGraph): Program {
    if (plan.missed.length > 0) {
      const missed = formatCount(plan.missed.length, 'hazard');
      throw new UserError(
        `The ${plan.policy} policy misses ${missed}, so its plan is not run. Use the levelled policy.`,
      );
    }
    if (!this.info.float64 && storages.some(({ dtype }) => dtype === 'float64')) {
      throw new UserError(`${this.info.name} cannot compute in float64. Use --precision float32, or --device cpu.`);
    }
    const absent = storages.filter((storage) => storage.persistent && !this.residents.has(storage));
    this.pool.demand(
      absent.reduce((bytes, { length, dtype }) => bytes + length * BYTES[dtype], 0),
      'the tensors of the plan',
    );
    const residents = storages.map((storage) => (storage.persistent ? this.resident(storage) : undefined));
    const held = residents.flatMap((resident) => (resident ? this.pool.hold(resident) : []));
    const arena: Allocation[] = [];
    const letGo = (): void => [...arena.splice(0), ...held.splice(0)].forEach((each) => this.pool.drop(each));
    try {
      const buffers = arenaBuffers(plan, this.info);
      for (const { bytes } of buffers) arena.push(this.pool.arena(bytes, arena));
      const places = plan.storages.map(({ arenaOffset = 0 }, index) => {
        const at = buffers.findLastIndex(({ start }) => start <= arenaOffset);
        return { buffer: (residents[index] ?? arena[at]).buffer, byteOffset: arenaOffset - buffers[at].start };
      });
      return new NativeProgram(this, plan, places, letGo);
    } catch (error) {
      letGo();
      throw error;
    }
  }

  write(tensor: Tensor, values: ArrayLike<number>): void {
    checkHostAccess(tensor, values);
    upload(this.backend, this.resident(tensor.storage).buffer, tensor, values);
  }

  read(tensor: Tensor, into = hostArray(tensor.dtype, tensor.size)): HostArray {
    checkHostAccess(tensor, into);
    download(this.backend, this.resident(tensor.storage).buffer, tensor, into);
    return into;
  }

  synchronize(): void {
    this.backend.synchronize();
  }

  release({ storage }: Tensor): void {
    const resident = this.residents.get(storage);
    if (resident) this.pool.drop(resident);
    this.residents.delete(storage);
  }

  close(): void {
    this.backend.close();
  }

  private resident(storage: Storage): Allocation {
    let allocation = this.residents.get(storage);
    if (!allocation) {
      allocation = this.pool.allocate(storage.length * BYTES[storage.dtype], storage.name);
      this.residents.set(storage, allocation);
      if (storage.initial) upload(this.backend, allocation.buffer, wholeOf(storage), storage.initial);
    }
    return allocation;
  }
}

import type { Device, DeviceInfo, Program } from '../device';
import { BYTES, hostArray, ROUND, type HostArray } from '../dtype';
import type { Graph } from '../graph';
import { checkHostAccess } from '../host-access';
import { forEachPosition } from '../layout';
import { milliseconds } from '../milliseconds';
import { lower } from '../planner/lower';
import type { Plan, PlanOptions } from '../planner/plan';
import { planGraph } from '../planner/planner';
import type { Node } from '../tape';
import type { Storage, Tensor } from '../tensor';
import { REFERENCE_KERNELS, type Dense } from './kernels';

/**
 * A plain sequential interpreter, which all devices are checked against. It expands every fused operation, computes in
 * float64, rounds each result to its tensor's type, and ignores the plan. Transient tensors start as NaN.
 */
export class ReferenceDevice implements Device {
  readonly info: DeviceInfo = {
    kind: 'reference',
    name: 'Reference interpreter',
    ordinal: 0,
    memoryBytes: Number.MAX_SAFE_INTEGER,
    bufferBytes: 0,
    float64: true,
    software: true,
    processors: 1,
    vectorBytes: 0,
    computeCapability: 0,
    sharedMemoryBytes: 0,
    kernels: Object.keys(REFERENCE_KERNELS),
  };
  readonly memory = { bytes: 0, peakBytes: 0 };
  private readonly contents = new Map<Storage, Float64Array>();

  compile(graph: Graph, options?: PlanOptions): Program {
    const { info } = this;
    const nodes = lower(graph, info);
    const profile = (): number[] => {
      const times = nodes.map((node) => milliseconds(() => this.execute(node)));
      for (const storage of this.contents.keys()) if (!storage.persistent) this.free(storage);
      return times;
    };
    const time = (repeats: number): number[] => Array.from({ length: repeats }, () => milliseconds(profile));
    let plan: Plan | undefined;
    return {
      get plan() {
        return (plan ??= planGraph(graph, info, options).plan);
      },
      run: (times = 1) => void time(times),
      launch: profile,
      time,
      profile,
      dispose: () => void nodes.splice(0),
    };
  }

  write(tensor: Tensor, values: ArrayLike<number>): void {
    checkHostAccess(tensor, values);
    this.store(tensor, values);
  }

  read(tensor: Tensor, into = hostArray(tensor.dtype, tensor.size)): HostArray {
    checkHostAccess(tensor, into);
    into.set(this.load(tensor).values);
    return into;
  }

  synchronize(): void {}

  release({ storage }: Tensor): void {
    this.free(storage);
  }

  close(): void {
    for (const storage of this.contents.keys()) this.free(storage);
  }

  private execute({ operation, inputs, outputs, attributes }: Node): void {
    const kernel = REFERENCE_KERNELS[operation.name];
    if (!kernel) throw new Error(`The reference interpreter cannot run ${operation.name}.`);
    const [given, results] = [inputs, outputs].map((tensors) => tensors.map((tensor) => this.load(tensor)));
    kernel(given, results, attributes);
    outputs.forEach((tensor, index) => this.store(tensor, results[index].values));
  }

  private load(tensor: Tensor): Dense {
    const [content, values] = [this.contentOf(tensor.storage), new Float64Array(tensor.size)];
    forEachPosition(tensor, (at, i) => (values[i] = content[at]));
    return { shape: tensor.shape, values };
  }

  private store(tensor: Tensor, values: ArrayLike<number>): void {
    const [content, round] = [this.contentOf(tensor.storage), ROUND[tensor.dtype]];
    forEachPosition(tensor, (at, i) => (content[at] = round(values[i])));
  }

  private contentOf(storage: Storage): Float64Array {
    const { dtype, length, initial, persistent } = storage;
    let content = this.contents.get(storage);
    if (!content) {
      content = initial
        ? Float64Array.from(initial, ROUND[dtype])
        : new Float64Array(length).fill(persistent ? 0 : NaN);
      this.contents.set(storage, content);
      this.memory.bytes += length * BYTES[dtype];
      this.memory.peakBytes = Math.max(this.memory.peakBytes, this.memory.bytes);
    }
    return content;
  }

  private free(storage: Storage): void {
    if (this.contents.delete(storage)) this.memory.bytes -= storage.length * BYTES[storage.dtype];
  }
}

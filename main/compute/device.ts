import type { HostArray } from './dtype';
import type { Graph } from './graph';
import type { Plan, PlanOptions } from './planner/plan';
import type { Tensor } from './tensor';

export type DeviceKind = 'cpu' | 'cuda' | 'vulkan';

export interface DeviceInfo {
  kind: DeviceKind | 'reference';
  name: string;
  /** Its number among the devices of its kind. */
  ordinal: number;
  memoryBytes: number;
  /** The largest buffer that it is sure to grant, a multiple of 256; 0 where only its memory limits one. */
  bufferBytes: number;
  float64: boolean;
  /** A GPU interface that runs on the CPU, such as lavapipe. */
  software: boolean;
  /** Threads of the pool, or multiprocessors of a GPU. */
  processors: number;
  /** The width of the CPU's SIMD registers in use; 0 on a GPU. */
  vectorBytes: number;
  /** Such as 90 for an H100; 0 outside CUDA. */
  computeCapability: number;
  /** The most that one CUDA block or Vulkan work group can have; 0 on the CPU. */
  sharedMemoryBytes: number;
  /** The operations that it has kernels for. */
  kernels: readonly string[];
}

/** A graph that was planned and recorded once, to be replayed. */
export interface Program {
  readonly plan: Plan;
  /** Replays, and waits for the end. */
  run(times?: number): void;
  /** Replays without waiting for a GPU. Programs, reads and writes of one device take effect in the order called. */
  launch(): void;
  /** The milliseconds of each of `repeats` replays, from launch until the host sees the end. */
  time(repeats: number): number[];
  /** Replays once, a dispatch at a time, and gives the milliseconds of each. */
  profile(): number[];
  dispose(): void;
}

/** Persistent tensors get their memory when first used, and keep it until released or the device closes. */
export interface Device {
  readonly info: DeviceInfo;
  /** Bytes held now and at the most, arenas included. */
  readonly memory: { bytes: number; peakBytes: number };
  /** A program reuses the arena of an earlier one if that is large enough, so compile the largest first. */
  compile(graph: Graph, options?: PlanOptions): Program;
  /** Sets a view of a persistent tensor from row-major values. */
  write(tensor: Tensor, values: ArrayLike<number>): void;
  /** The row-major values of a view of a persistent tensor, in `into` if it is given. */
  read(tensor: Tensor, into?: HostArray): HostArray;
  synchronize(): void;
  /** Frees a persistent tensor's storage once no program uses it. */
  release(tensor: Tensor): void;
  close(): void;
}

/** Compiles, runs once and disposes. */
export function runOnce(device: Device, graph: Graph, options?: PlanOptions): void {
  const program = device.compile(graph, options);
  try {
    program.run();
  } finally {
    program.dispose();
  }
}

import { createHash } from 'node:crypto';
import { hostname } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import type { Communicator } from '../../compute/collectives';
import type { DeviceInfo } from '../../compute/device';
import type { Precision } from '../../compute/dtype';
import { planGraph } from '../../compute/planner/planner';
import { UserError } from '../../support/errors';
import { formatBytes } from '../../support/units';
import type { GraphSize } from '../partition/graphs';
import type { Owners } from '../partition/owners';
import { partitionGraphs } from '../partition/tables';
import { chooseLayout, type Layout } from './distribution/layout';
import { Model, type Problem } from './model';

/** The rest is left to the driver, or to the system and the graphs' copies on the host. */
const USABLE_SHARE = 0.92;
const ACTIVATION_BYTES: Record<Precision, number> = { float64: 8, float32: 4, tf32: 4, bfloat16: 2 };

export interface MemoryPlan {
  bytes: number;
  recompute: boolean;
}

/** What the model's largest graph needs on a device. Nothing is allocated. */
export function plannedBytes(model: Model, device: DeviceInfo, recompute: boolean): number {
  const trains = model.problem.config.run_training;
  const graph = trains ? model.stepGraph({ recompute, prefetch: true }) : model.validationGraph();
  const { arenaBytes, persistentBytes } = planGraph(graph, device).plan.memory;
  return arenaBytes + persistentBytes;
}

/** What each rank would need with one partition to a process. */
export async function plannedBytesByRank(
  problem: Omit<Problem, 'team' | 'parts'>,
  owners: Owners,
  device: DeviceInfo,
  signal: AbortSignal,
): Promise<number[]> {
  const [processes, parts] = [owners.parts, partitionGraphs(problem.graphs, owners, 'interior first')];
  // Planning reads nothing of a communicator but its number and size.
  const links = processes > 1 ? ({ id: 0, size: processes } as Communicator) : undefined;
  const bytes: number[] = [];
  for (let rank = 0; rank < processes; rank++) {
    await setImmediate(undefined, { signal });
    const team = { ...chooseLayout({ rank, processes, partitionSize: -1 }), links };
    const model = new Model({ ...problem, parts, team });
    bytes.push(plannedBytes(model, device, problem.config.model.recompute ?? false));
  }
  return bytes;
}

/** Ranks that compute on the CPU of one node divide its memory. `collect` gives a number from every rank. */
export function ownShare(device: DeviceInfo, collect: (value: number) => number[]): DeviceInfo {
  const node = createHash('sha256').update(hostname()).digest().readUIntLE(0, 6);
  const sharers = collect(node).filter((other) => other === node).length;
  return device.kind === 'cpu' ? { ...device, memoryBytes: device.memoryBytes / sharers } : device;
}

function refuse(need: string, bytes: number, device: DeviceInfo, layout: Layout, precision: Precision): never {
  const usable = USABLE_SHARE * device.memoryBytes;
  const shares = Math.ceil((1.2 * bytes) / usable) * (layout.processes > 1 ? layout.partitions : 1);
  const remedies = [
    `spread the model over ${shares} or more processes, each with such a device to itself`,
    ...(precision !== 'bfloat16' && device.kind === 'cuda' ? ['use --precision bfloat16, which needs about half'] : []),
    'lower model.hidden_dim, model.processor_layers or data.mesh_level',
    'or raise data.angular_resolution',
  ];
  throw new UserError(
    `Training needs ${need} ${formatBytes(bytes)} of memory, but ${device.name} has ${formatBytes(usable)} ` +
      `for this process. To make it fit, ${remedies.join('; ')}.`,
  );
}

/** Refuses what is far too large before its graphs are built: one state of the edges, and one gradient, must fit. */
export function requireRoomForEdges(
  { height, width, level }: GraphSize,
  hidden: number,
  device: DeviceInfo,
  layout: Layout,
  precision: Precision,
): void {
  const edges = Math.max(3 * height * width, 20 * (4 ** (level + 1) - 1));
  const bytes = (2 * edges * hidden * ACTIVATION_BYTES[precision] * layout.local.length) / layout.partitions;
  if (bytes > device.memoryBytes) refuse('well over', bytes, device, layout, precision);
}

/** Recomputation gives the same numbers more slowly, so by default it is used only where the run would not fit. */
export function fitInMemory(model: Model, device: DeviceInfo): MemoryPlan {
  const { config, team, precision } = model.problem;
  let bytes = 0;
  for (const recompute of config.model.recompute === undefined ? [false, true] : [config.model.recompute]) {
    bytes = plannedBytes(model, device, recompute);
    if (bytes <= USABLE_SHARE * device.memoryBytes) return { bytes, recompute };
  }
  return refuse('about', bytes, device, team, precision);
}

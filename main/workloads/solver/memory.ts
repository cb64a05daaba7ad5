import type { DeviceInfo } from '../../compute/device';
import { BYTES } from '../../compute/dtype';
import type { Graph } from '../../compute/graph';
import { planGraph } from '../../compute/planner/planner';
import { requireShares } from '../../formats/readers';
import { UserError } from '../../support/errors';
import { formatBytes, formatCount } from '../../support/units';
import type { BlockShape } from './matrix';
import type { Ranks } from './ranks';

/** What graphs that share their persistent tensors and one arena will hold, found without allocating. */
export function plannedBytes(device: DeviceInfo, graphs: Graph[]): number {
  const tensors = graphs.flatMap(({ nodes }) => nodes.flatMap(({ inputs, outputs }) => [...inputs, ...outputs]));
  const storages = [...new Set(tensors.map(({ storage }) => storage))].filter(({ persistent }) => persistent);
  const arena = Math.max(...graphs.map((graph) => planGraph(graph, device).plan.memory.arenaBytes));
  return storages.reduce((sum, { dtype, length }) => sum + BYTES[dtype] * length, arena);
}

/** Refuses a system that the device or the host cannot hold. What is needed is that of one rank. */
export function requireRoom(
  device: DeviceInfo,
  { blocks, size }: BlockShape,
  { deviceBytes, hostBytes }: { deviceBytes: number; hostBytes: number },
  ranks: Ranks,
  narrowing = 'Use a general sparse solver.',
): void {
  const what = `A system of ${formatCount(blocks, 'block')} of size ${size} is too large: it`;
  const remedy =
    size > blocks
      ? `Its band is too wide for dense blocks. ${narrowing}`
      : 'Use float32, or a job of several processes on several machines.';
  const ownMemory = (device.kind === 'cuda' || device.kind === 'vulkan') && !device.software;
  requireShares(ranks, hostBytes + (ownMemory ? 0 : deviceBytes), what, remedy);
  if (ownMemory && deviceBytes > device.memoryBytes) {
    const [needed, held] = [deviceBytes, device.memoryBytes].map(formatBytes);
    throw new UserError(`${what} needs ${needed} of memory, and ${device.name} has ${held}. ${remedy}`);
  }
}

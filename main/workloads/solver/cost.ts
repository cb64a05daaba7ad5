import type { DeviceInfo } from '../../compute/device';
import { type ChainGroup, chainGroups, type Level, separatorCount } from '../../compute/fused/solver/level';
import { canJoin, cudaChainsPerBlock, MAX_CUDA_BLOCK_SIZE } from '../../compute/fused/solver/operands';
import type { BlockShape } from './matrix';

/**
 * Estimated microseconds to factor and solve one level. The constants were fitted on an AMD EPYC with AVX-512 and an
 * NVIDIA H100. They only rank hierarchies, so nothing is timed when a system is solved, and results repeat.
 */
export type CostModel = (level: Level) => number;

export type Processor = Pick<DeviceInfo, 'kind' | 'processors' | 'vectorBytes'>;

/** Up to this block size, the CPU kernels give each SIMD lane a chain. */
const MAX_LANE_SIZE = 8;

const longestChain = (groups: ChainGroup[]): number => Math.max(...groups.map(({ length }) => length));
const stepFlops = (size: number, width: number): number => (width === 3 ? 19 / 3 : 7 / 3) * size ** 3;

function cpuCost({ processors, vectorBytes }: Processor, { systems, size }: BlockShape, valueBytes: number): CostModel {
  const lanes = vectorBytes / valueBytes;
  const padded = Math.ceil(size / 8) * 8;
  const alone = (width: number): number =>
    0.014 * size + (width * padded ** 2) / 1500 + stepFlops(padded, width) / (11e3 * lanes);
  const inLanes = (width: number): number => 0.03 + (width * lanes * size ** 2) / 1300 + stepFlops(size, width) / 11e3;
  return (level) => {
    let [total, longest] = [0, 0];
    for (const { count, length, width } of chainGroups(level)) {
      const chains = systems * count;
      const packed = size <= MAX_LANE_SIZE && (size <= 4 || chains >= lanes / 2);
      const task = (length + 0.7) * (packed ? inLanes(width) : alone(width));
      total += task * (packed ? Math.ceil(chains / lanes) : chains);
      longest = Math.max(longest, task);
    }
    const shared = Math.max(longest, total / processors + (total > 2.5 * longest ? longest / 4 : 0));
    return 0.3 + Math.min(total, shared + 15);
  };
}

function cudaCost({ processors }: Processor, { systems, size }: BlockShape): CostModel {
  const padded = size > 32 ? Math.ceil(size / 32) * 32 : Math.max(4, 2 ** Math.ceil(Math.log2(size)));
  const latency = size > 32 ? 35 * (padded / 64) ** 2 : 1 + padded / 4;
  const resident = processors * (size > 32 ? (size > 96 ? 1 : 2) : 3 * cudaChainsPerBlock(size));
  return (level) => {
    const chains = systems * (separatorCount(level) + 1);
    const launches = canJoin([level], size) ? 2.5 : 7;
    return launches + longestChain(chainGroups(level)) * latency * Math.max(1, chains / resident);
  };
}

/** Basic operations take about fifteen dispatches for each step of each group. */
function expandedCost({ processors }: Processor, { systems, size }: BlockShape): CostModel {
  return (level) =>
    chainGroups(level).reduce(
      (sum, { count, length, width }) =>
        sum + 100 * (length + 1) + (systems * count * length * stepFlops(size, width)) / (1e4 * processors),
      0,
    );
}

export const hasKernels = (device: DeviceInfo, size: number): boolean =>
  device.kernels.includes('solverFactor') && (device.kind !== 'cuda' || size <= MAX_CUDA_BLOCK_SIZE);

export function costModel(device: Processor, shape: BlockShape, valueBytes: number, expanded: boolean): CostModel {
  if (expanded) return expandedCost(device, shape);
  return device.kind === 'cuda' ? cudaCost(device, shape) : cpuCost(device, shape, valueBytes);
}

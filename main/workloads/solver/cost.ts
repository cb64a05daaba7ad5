import type { DeviceInfo, DeviceKind } from '../../compute/device';
import { type ChainGroup, chainGroups, type Level, separatorCount } from '../../compute/fused/solver/level';
import { canJoin, MAX_CUDA_BLOCK_SIZE } from '../../compute/fused/solver/operands';
import type { BlockShape } from './matrix';

/**
 * Estimated microseconds to factor and solve one level. The constants were fitted on an AMD EPYC with AVX-512 and an
 * NVIDIA H100. They only rank hierarchies, so nothing is timed when a system is solved, and results repeat.
 */
export interface CostModel {
  microseconds(level: Level): number;
  /** The chains of one system that the device works on at once. */
  chains: number;
  /** A shorter stride at the bottom would take working memory past twice the dense blocks. */
  leastStride: number;
  /** Further strides to try at the bottom, where a device streams long chains from memory faster than short ones. */
  longStrides?: number[];
}

export type Processor = Pick<DeviceInfo, 'kind' | 'processors' | 'vectorBytes'>;

/** Up to these block sizes, the CPU gives each SIMD lane a chain, and walks a lone chain in scalars. */
const [MAX_LANE_SIZE, MAX_SCALAR_SIZE] = [8, 6];

const longestChain = (groups: ChainGroup[]): number => Math.max(...groups.map(({ length }) => length));
const stepFlops = (size: number, width: number): number => (width === 3 ? 19 / 3 : 7 / 3) * size ** 3;

function cpuCost({ processors, vectorBytes }: Processor, { systems, size }: BlockShape, valueBytes: number): CostModel {
  const lanes = vectorBytes / valueBytes;
  const padded = Math.ceil(size / 8) * 8;
  const alone = (width: number): number =>
    size <= MAX_SCALAR_SIZE
      ? 0.012 * size + stepFlops(size, width) / 6e3
      : 0.12 + 0.012 * size + (width * padded ** 2) / 1500 + stepFlops(padded, width) / (11e3 * lanes);
  const inLanes = (width: number): number => 0.03 + (width * lanes * size ** 2) / 1300 + stepFlops(size, width) / 11e3;
  const microseconds = (level: Level): number => {
    let [total, longest] = [0, 0];
    for (const { count, length, width } of chainGroups(level)) {
      const chains = systems * count;
      const packed = size <= MAX_LANE_SIZE && chains >= lanes / 2;
      // Each lane starts new streams from memory, which small blocks take several steps to get going.
      const task = packed ? (length + 0.7 + 48 / (size ** 2 + 4)) * inLanes(width) : (length + 0.7) * alone(width);
      total += task * (packed ? Math.ceil(chains / lanes) : chains);
      longest = Math.max(longest, task);
    }
    const shared = Math.max(longest, total / processors + (total > 2.5 * longest ? longest / 4 : 0));
    return 0.3 + Math.min(total, shared + 15);
  };
  return {
    microseconds,
    chains: processors / systems,
    leastStride: 5,
    longStrides: size <= MAX_LANE_SIZE ? [127, 255, 1023] : [],
  };
}

/** Up to each block size, the chains that fit the registers and shared memory of a multiprocessor. */
const RESIDENT_CHAINS = [
  [4, 48],
  [8, 16],
  [16, 8],
  [32, 5],
  [40, 4],
  [48, 3],
  [64, 2],
];

function cudaCost({ processors }: Processor, { systems, size }: BlockShape): CostModel {
  const step = size <= 4 ? 1.8 : size <= 8 ? 2.8 : size <= 96 ? 0.3 * size + size ** 2 / 330 : size ** 2 / 90;

  const perProcessor = RESIDENT_CHAINS.find(([largest]) => size <= largest)?.[1] ?? 1;
  const microseconds = (level: Level): number => {
    const load = (systems * (separatorCount(level) + 1)) / (processors * perProcessor);
    const waves = load > 1 ? 1.5 * Math.ceil(load) : 1 + load / 2;
    return (canJoin([level], size) ? 2.3 : 6) + (longestChain(chainGroups(level)) + 0.2) * step * waves;
  };
  return { microseconds, chains: (processors * perProcessor) / systems, leastStride: 5 };
}

const MAX_EXPANDED_CHAIN = 256;

/** Basic operations take about fifteen dispatches for each step of each group, and have temporaries. */
function expandedCost({ processors }: Processor, { systems, size }: BlockShape): CostModel {
  const groupCost = ({ count, length, width }: ChainGroup): number =>
    (length > MAX_EXPANDED_CHAIN ? Infinity : 100 * (length + 1)) +
    (systems * count * length * stepFlops(size, width)) / (1e4 * processors);
  const microseconds = (level: Level): number => chainGroups(level).reduce((sum, group) => sum + groupCost(group), 0);
  return { microseconds, chains: Infinity, leastStride: 15 };
}

/** What `auto` tries. Vulkan has only basic operations, which even on an H100 keep pace with just a few CPU cores. */
export const SOLVER_DEVICES: readonly DeviceKind[] = ['cuda', 'cpu'];

/** Opening CUDA takes about this long, in which a core does about this much of `devicesFor`'s work. */
const [CUDA_START_SECONDS, WORK_PER_CORE_SECOND] = [0.5, 1e10];
/** Beyond these, the host's memory sets the pace. */
const MOST_USEFUL_CORES = 8;
/** With its residual and the condition estimate, a command solves about six more times. */
const EXTRA_SOLVES = 6;

/** What `auto` tries for one command, which the CPU often finishes before a GPU would be ready. */
export function devicesFor(
  { systems, blocks, size }: BlockShape,
  { columns, marginals, threads }: { columns: number; marginals: boolean; threads: number },
): readonly DeviceKind[] {
  const work = systems * blocks * size ** 2 * (size * (marginals ? 3 : 1) + 4 * (columns + EXTRA_SOLVES));
  const seconds = work / (WORK_PER_CORE_SECOND * Math.min(threads, MOST_USEFUL_CORES));
  return seconds < CUDA_START_SECONDS ? ['cpu'] : SOLVER_DEVICES;
}

export const hasKernels = (device: DeviceInfo, size: number): boolean =>
  device.kernels.includes('solverFactor') && (device.kind !== 'cuda' || size <= MAX_CUDA_BLOCK_SIZE);

export function costModel(device: Processor, shape: BlockShape, valueBytes: number, expanded: boolean): CostModel {
  if (expanded) return expandedCost(device, shape);
  return device.kind === 'cuda' ? cudaCost(device, shape) : cpuCost(device, shape, valueBytes);
}

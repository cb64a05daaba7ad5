import type { Launcher } from '../cluster/model';
import type { WorkloadSettings } from '../workloads/settings';
import type { Ratio } from './ratio';

/** How groups divide an allocation: a component each, distinct nodes of one allocation, or the same nodes. */
export const ALLOCATIONS = ['hetjob', 'steps', 'shared'] as const;
export type Allocation = (typeof ALLOCATIONS)[number];

export const GPU_TYPES = ['CUDA', 'ROCm', 'VE'] as const;
export type GpuType = (typeof GPU_TYPES)[number];

/** A job file after its other vocabularies are translated and its defaults filled in. */
export interface Job {
  name: string;
  groups: Group[];
  timeSeconds?: number;
  account?: string;
  qos?: string;
  stage: string[];
  /** Such as "afterok:123". All must hold. */
  dependencies: string[];
  /** The job runs once for every combination of these values. */
  sweep: Record<string, string[]>;
  sweepLimit?: number;
  launcher?: Launcher;
  allocation?: Allocation;
  mpiPlugin?: string;
  oversubscribe?: boolean;
  /** Further options for sbatch, each one word, such as "--mail-type=END". */
  sbatch: string[];
  /** Shell lines for the batch script. */
  setup: string[];
  /** Shell text that takes the place of the generated launch. */
  script?: string;
}

export interface Group {
  name: string;
  executable?: string;
  /** At the first point of the sweep. */
  workload?: WorkloadSettings;
  /** The same as JSON with its placeholders, and at each point. */
  workloadTemplate?: string;
  workloadPoints?: WorkloadSettings[];
  arguments: string[];
  environment: Record<string, string>;
  modules: string[];
  /** Shell lines that each rank runs before and after its program. */
  preExec: string[];
  postExec: string[];
  processes: number;
  processesPerNode?: number;
  /** Physical cores. Absent when the process takes a share of a node instead. */
  cores?: number;
  share?: Ratio;
  /** Below one, ranks share a device. "share" is the same part of a node's devices as of its cores. */
  gpus?: Ratio | 'share';
  gpuType?: GpuType;
  gresType?: string;
  veMode?: 'native' | 'offload';
  hostCoresPerDevice?: number;
  isMpi: boolean;
  isOpenMp: boolean;
  memoryMiB?: number;
  nodeMemoryMiB?: number;
  scratchMiB?: number;
  partition?: string;
  constraint?: string;
  nodelist?: string;
  exclude?: string;
  exclusive: boolean;
  sbatch: string[];
}

/** The cluster as Slurm would see it: plain data. Nodes of one kind share their arrays, so treat it as read-only. */
export interface Cluster {
  name: string;
  /** Such as "24.11"; compare with `atLeast`. */
  release: string;
  /** In the order of the files. */
  nodes: ClusterNode[];
  partitions: Partition[];
  scheduling: Scheduling;
  site: SiteSettings;
}

export interface Location {
  /** Relative to the configuration folder, with forward slashes. */
  file: string;
  /** Counted from 1. */
  line: number;
}

export interface ClusterNode {
  name: string;
  /** What Slurm allocates: one per hardware thread, core or socket. */
  cpus: number;
  /** Over all boards. Core `c` is on socket `floor(c / coresPerSocket)`. */
  sockets: number;
  coresPerSocket: number;
  threadsPerCore: number;
  /** RealMemory, which is 1 where the files do not set it. */
  memoryMiB: number;
  /** Kept from jobs by MemSpecLimit. */
  reservedMemoryMiB: number;
  /** TmpDisk, which is 0 where the files do not set it. */
  scratchMiB: number;
  /** Kept from jobs by CoreSpecCount or CpuSpecList. */
  reservedCores: number[];
  features: string[];
  /** The configured state in upper case, such as UNKNOWN, CLOUD, DOWN or FUTURE. */
  state: string;
  weight: number;
  gres: Gres[];
  /** One per GPU, Vector Engine or other device, in Slurm's order. */
  devices: Device[];
  /** The HCAs of host processes: the CPU rule of vehca.conf. */
  hostHcas: string[];
  /** Absent for this machine. */
  source?: Location;
}

export interface Gres {
  name: string;
  /** Null when untyped. */
  type: string | null;
  count: number;
}

export interface Device {
  /** The GRES name. Vector Engines are "gpu" too. */
  name: string;
  type: string | null;
  /** A Vector Engine is a gpu whose type begins with "ve". */
  kind: 'gpu' | 've' | 'other';
  /** The position among the node's devices of this name, as in SLURM_STEP_GPUS. */
  index: number;
  /** Null when the device is detected or only counted. */
  file: string | null;
  /** The near physical cores, ascending. Empty when any core will do. */
  cores: number[];
  /** From vehca.conf, such as "mlx5_0:1". */
  hcas: string[];
}

/** A limit that is absent is unlimited or unset. */
export interface Partition {
  name: string;
  nodes: string[];
  isDefault: boolean;
  /** Hidden, or kept for root, reservations, or some groups or accounts. */
  isRestricted: boolean;
  /** UP, DOWN, DRAIN or INACTIVE. */
  state: string;
  /** NO, EXCLUSIVE, YES[:N] or FORCE[:N]. */
  overSubscribe: string;
  maxTimeMinutes?: number;
  defaultTimeMinutes?: number;
  minNodes?: number;
  maxNodes?: number;
  maxCpusPerNode?: number;
  /** The partition's own values, else the cluster's. */
  memory: MemoryLimits;
  source?: Location;
}

export interface MemoryLimits {
  defaultPerCpuMiB?: number;
  defaultPerNodeMiB?: number;
  defaultPerGpuMiB?: number;
  maxPerCpuMiB?: number;
  maxPerNodeMiB?: number;
}

/** The settings that decide how a job must be written, with the release's defaults filled in. */
export interface Scheduling {
  /** Without its "select/" prefix. The --gpus options need "cons_tres". */
  selectType: string;
  /** The smallest unit that a job is given. */
  allocates: 'cpu' | 'core' | 'socket' | 'node';
  /** Whether memory is a consumable resource. */
  tracksMemory: boolean;
  /** Heterogeneous jobs need the backfill scheduler. */
  backfill: boolean;
  gresTypes: string[];
  /** Without their "task/" prefix. Binding to cores needs "affinity" or "cgroup". */
  taskPlugins: string[];
  /** A step sees only its own devices, which CUDA then numbers from 0. */
  constrainsDevices: boolean;
  constrainsCores: boolean;
  taskProlog?: string;
  /** Such as "none" or "pmix". */
  mpiDefault: string;
  /** Whether sacct has anything to read. */
  accounting: boolean;
}

export const LAUNCHERS = ['srun', 'mpirun', 'smpirun'] as const;
export type Launcher = (typeof LAUNCHERS)[number];

/** Slipway's own settings for a cluster: slipway.yaml in its folder. */
export interface SiteSettings {
  /** The SSH host, as `--on` takes it. */
  host?: string;
  /** The release to check for when no host says. */
  slurm?: string;
  /** The launcher that jobs get unless they name one. */
  launcher?: Launcher;
}

/** File texts by path, relative to the configuration folder or absolute (an Include). */
export type ConfigFiles = Record<string, string>;

export function coreCount(node: Pick<ClusterNode, 'sockets' | 'coresPerSocket'>): number {
  return node.sockets * node.coresPerSocket;
}

/** The types of gpu that are Vector Engines. The rule is that of NEC's plugin, except that AMD's Vega is left a GPU. */
export const VECTOR_ENGINE_TYPES = /^ve(?!ga)/;

export function isVectorEngine(type: string | null | undefined): boolean {
  return VECTOR_ENGINE_TYPES.test(type ?? '');
}

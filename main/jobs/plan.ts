import type { ClusterNode, Launcher } from '../cluster/model';
import type { Allocation, Job } from './job';
import type { KeyPath } from './job-error';

/** Where every rank of a job goes. Plain data whose size grows with the nodes, not the ranks. */
export interface Plan {
  job: Job;
  site: Site;
  launcher: Launcher;
  allocation: Allocation;
  /** Whether NEC MPI starts the ranks. */
  usesNecMpi: boolean;
  /** Whether the sweep is a job array, as opposed to a loop in one allocation. */
  array: boolean;
  components: Component[];
  /** In the order of their ranks. */
  segments: Segment[];
  notes: Note[];
}

/** What a script must know of the cluster. */
export interface Site {
  name: string;
  scheduler: 'slurm' | 'none';
  release: string;
  hasGpuOptions: boolean;
  mpiDefault: string;
  /** Whether srun confines each task to its cores. */
  bindsTasks: boolean;
}

/** One request to Slurm: the same resources on each of its nodes. */
export interface Component {
  nodes: ClusterNode[];
  /** Absent when the cluster's default serves. */
  partition?: string;
  /** The groups on it, by position in the job. */
  groups: number[];
  /** What Slurm counts as tasks on each node, and the cores of each. */
  tasks: number;
  coresPerTask: number;
  devices: number;
  gresType?: string;
  gresBinding?: 'enforce' | 'disable';
  /** For each node; absent when the site's default serves. */
  memoryMiB?: number;
  /** Local disk on each node. */
  scratchMiB: number;
  /** Slurm decides how many tasks a node takes, so each of `nodes` stands for one task. */
  isPerTask?: boolean;
  /** Options that keep Slurm from giving this component the nodes that a later one depends on. */
  steering?: { feature?: string; coresPerSocket?: number };
}

/** Consecutive ranks of one group, on consecutive nodes of one component. */
export interface Segment {
  group: number;
  component: number;
  firstRank: number;
  ranks: number;
  /** A position in the component's nodes. */
  firstNode: number;
  /** The ranks on each node, which differ by at most one, larger first. */
  nodes: NodeSlots[];
  /** The rank's threads. */
  threads: number;
  onVectorEngine: boolean;
}

/** A segment's ranks on one node, in order. Like nodes share one array. */
export type NodeSlots = Slot[];

export interface Slot {
  cores: number[];
  /** As Slurm numbers the node's GPUs. */
  devices: number[];
  hcas: string[];
  /** Where `cores` and `devices` stand among those that the job holds on the node, whichever Slurm chooses. */
  corePositions: number[];
  devicePositions: number[];
}

export interface Note {
  severity: 'warning' | 'info';
  message: string;
  path: KeyPath;
}

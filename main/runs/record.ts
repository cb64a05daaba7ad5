import type { WorkloadKind } from '../workloads/settings';

export const RUN_FORMAT = 1;

export const RUN_STATES = ['pending', 'running', 'completed', 'failed', 'cancelled', 'timeout', 'lost'] as const;
export type RunState = (typeof RUN_STATES)[number];

export const CANCELLED = { state: 'cancelled', reason: 'You cancelled it.' } as const;

export const LOGS = ['stdout', 'stderr'] as const;
export type LogName = (typeof LOGS)[number];

export function isFinished(state: RunState): boolean {
  return state !== 'pending' && state !== 'running';
}

/** Names one process for good: a process id alone is reused. */
export interface ProcessIdentity {
  machine: string;
  pid: number;
  birth: string;
}

export interface Progress {
  done: number;
  total: number;
  label?: string;
  /** Estimated from the rate of this phase so far. */
  secondsLeft?: number;
}

/** What a job used, as shares of what it was given. */
export interface Efficiency {
  cpu?: number;
  memory?: number;
  peakBytes?: number;
}

export interface RemotePart {
  host: string;
  scheduler: 'slurm' | 'none';
  /** The run folder on the host. */
  dir: string;
  /** Slurm's job id or, on a workstation, the process id. Absent until the host has the job. */
  jobId?: string;
  held?: boolean;
  nodes?: string;
  /** How many times Slurm starts the script, when that is a job array. */
  tasks?: number;
  efficiency?: Efficiency;
}

/** The content of `run.json`. Times are milliseconds since 1970. */
export interface RunRecord {
  format: typeof RUN_FORMAT;
  id: string;
  name: string;
  /** The workload of the first group that has one; `job` when all groups are the user's own programs. */
  kind: WorkloadKind | 'job';
  /** A swept workload, whose `kind` is `job`, and its parameters' values. */
  sweep?: { kind: WorkloadKind; values: Record<string, string[]> };
  state: RunState;
  /** Why the run waits or why it ended, in plain words. */
  reason?: string;
  outOfMemory?: boolean;
  /** The reason is the workload's own message, remedy included. */
  explained?: boolean;
  exitCode?: number;
  /** Counts from 1; each resume adds one. */
  attempt: number;
  createdAt: number;
  startedAt?: number;
  endedAt?: number;
  /** The folder that the paths in `job.yaml` are relative to. */
  baseDir: string;
  /** A workload that was started by itself, with the whole machine, and not as part of a job file. */
  shorthand?: boolean;
  /** Results to copy out of the run folder once it completes, from name to absolute path. */
  deliveries?: Record<string, string>;
  cancelRequested?: boolean;
  /** The process that is staging and submitting the run, until it has done so. */
  launcher?: ProcessIdentity;
  /** The process that watches over a local run. */
  supervisor?: ProcessIdentity;
  /** Where the output of this attempt begins in each log. */
  logStart?: Record<LogName, number>;
  remote?: RemotePart;
  /** What the workload returned. */
  summary?: Record<string, unknown>;
}

/** A run as the fronts see it. */
export interface Run extends RunRecord {
  /** The local run folder. */
  dir: string;
  progress?: Progress;
  /** Why the state may be out of date, such as a host that cannot be reached. */
  notice?: string;
  hasPlan: boolean;
  /** It ended early and has a checkpoint to go on from. */
  resumable: boolean;
}

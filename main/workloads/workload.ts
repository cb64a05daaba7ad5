import type { Content } from '../support/files';

/** What a workload's `run.ts` is given by the worker. Only rank 0's reports reach the run folder. */
export interface WorkloadContext {
  rank: number;
  size: number;
  /** The cores that the job gave this rank; undefined when it has the machine to itself. */
  cores: number | undefined;
  /** An earlier attempt of this run may have left files in `checkpoints/`. */
  resume: boolean;
  /**
   * Aborted on cancellation and shortly before the time limit. Write a checkpoint, then call `throwIfAborted()`.
   * Ranks may see it at different steps, so they must agree on where to stop.
   */
  signal: AbortSignal;
  /** Lets a pending stop request reach `signal`. Await it between steps; it costs a few microseconds. */
  pause(): Promise<void>;
  /** Cheap enough to call on every step. A new label starts a new phase. */
  progress(done: number, total: number, label?: string): void;
  log(line: string): void;
  /** Appends a small JSON record, such as one step's loss, for the result screens. */
  emit(name: string, data: unknown): void;
  resultPath(name: string): string;
  checkpointPath(name: string): string;
  /** Writes `results/NAME` atomically and tells the result screens. The value of an output setting is a valid name. */
  saveResult(name: string, content: Content): Promise<void>;
  /** Tells the result screens about a file that the workload wrote under `results/` by itself. */
  announceResult(name: string): void;
  /** Writes `checkpoints/NAME` atomically, which makes the run resumable. */
  saveCheckpoint(name: string, content: string | Uint8Array): Promise<void>;
  /** Tells the run about a file that the workload wrote under `checkpoints/` by itself. */
  announceCheckpoint(name: string): void;
  /** Stores the plan that ran, as JSON, for the Barriers screen: `plan.json`, and `plan.RANK.json` on other ranks. */
  savePlan(plan: unknown): Promise<void>;
}

/**
 * `settings` has passed the workload's schema and a trip through JSON. Its input files are absolute paths, and its
 * output files are absolute paths under `results/`. The returned summary is JSON, and is what `--json` prints.
 */
export type Workload<Settings> = (settings: Settings, context: WorkloadContext) => Promise<object>;

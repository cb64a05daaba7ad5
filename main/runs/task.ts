import type { WorkloadSettings } from '../workloads/settings';

/** The content of `workload.json`: what the worker is to do. */
export interface Task {
  attempt: number;
  settings: WorkloadSettings;
  /** Whether to stop by itself, with a checkpoint, before the time limit and on request. */
  graceful: boolean;
  /** Present where the worker runs on the user's own machine. */
  deliveries?: Record<string, string>;
}

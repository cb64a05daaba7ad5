import { UsageError, UserError } from '../support/errors';
import type { RunOptions } from './run-options';
import type { Session } from './session';

export { addRunOptions, type RunOptions } from './run-options';

/** Each copy would start a run of its own, and all would write the same output. */
function refuseLauncher(): void {
  const { OMPI_COMM_WORLD_SIZE, PMI_SIZE, SLURM_STEP_NUM_TASKS } = process.env;
  const size = Number(OMPI_COMM_WORLD_SIZE ?? PMI_SIZE ?? SLURM_STEP_NUM_TASKS);
  if (size > 1) throw new UsageError(`Slipway starts its own ranks. Run it once, with --processes ${size}.`);
}

/**
 * Runs a workload as a one-group job and returns its summary, with the run's `id`, `dir` and `state`. A detached run
 * is reported here, and gives undefined. Relative paths are from the current folder.
 */
export async function runWorkload<Summary extends object>(
  session: Session,
  settings: { kind: string } & Record<string, unknown>,
  { on: host, detach, processes, time, account, slurmPartition: partition, module: modules, sbatch }: RunOptions,
): Promise<(Summary & { id: string; dir: string; state: string }) | undefined> {
  refuseLauncher();
  if (host === undefined && (account ?? partition ?? modules ?? sbatch) !== undefined) {
    throw new UsageError('--account, --slurm-partition, --module and --sbatch are for a host. Name one with --on.');
  }
  const { attend, conclude, failureOf, withTransfers } = await import('./run-display');
  const job = { workload: settings, processes, time, account, partition, modules, sbatch };
  const started = await withTransfers((call) => session.api.runs.start({ job, host }, call));
  if (detach) return conclude(session, started, true).then(() => undefined);
  const run = await attend(session, started);
  if (run.state === 'completed') return { id: run.id, dir: run.dir, state: run.state, ...(run.summary as Summary) };
  throw run.state === 'failed' && run.reason && (run.explained || !run.resumable)
    ? new UserError(run.reason)
    : failureOf(run);
}

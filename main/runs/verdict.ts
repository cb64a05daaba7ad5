import { constants } from 'node:os';
import { explainPending, isHeld } from '../remote/pending-reasons';
import type { Accounting, QueueRow } from '../remote/slurm-text';
import { CANCELLED, type RunRecord } from './record';
import type { Status } from './status';

export interface Evidence {
  status: Status;
  /** Whether the supervisor's process exists, where there is no Slurm. */
  alive?: boolean;
  /** The job's rows, empty once it has left the queue; absent when Slurm was not asked or did not answer. */
  rows?: QueueRow[];
  accounting?: Accounting;
  /** The end of this attempt's standard error, where Slurm says why it ended a job. */
  stderr?: string;
  diskFull?: boolean;
}

export type Verdict = Pick<RunRecord, 'state' | 'reason' | 'outOfMemory' | 'explained'>;

export const ENDED =
  /^(COMPLETED|CANCELLED|FAILED|TIMEOUT|DEADLINE|OUT_OF_MEMORY|NODE_FAIL|BOOT_FAIL|PREEMPTED|REVOKED)$/;
const WAITING = /^(PENDING|REQUEUE|RESV_DEL_HOLD|SPECIAL_EXIT|CONFIGURING)/;

export function hasExited({ remote }: RunRecord, { tasks }: Status): boolean {
  return tasks.length >= (remote?.tasks ?? 1) && tasks.every(({ exitCode }) => exitCode !== undefined);
}

/** A launcher may lose a rank's exit status, so a workload must have returned too. */
function exitedCleanly(record: RunRecord, status: Status): boolean {
  const finished = record.kind === 'job' ? !status.tasks.some(({ stopped }) => stopped) : status.summary !== undefined;
  return finished && !status.error && hasExited(record, status) && status.tasks.every(({ exitCode }) => exitCode === 0);
}

/** srun exits with status 0 when a node fails under it, so only a workload's own word makes Slurm's needless. */
function hasSucceeded(record: RunRecord, { status, rows = [] }: Evidence): boolean {
  const confirmed = rows.length > 0 && rows.every(({ state }) => state === 'COMPLETED');
  return exitedCleanly(record, status) && (record.kind !== 'job' || record.remote?.scheduler !== 'slurm' || confirmed);
}

export function isOver(record: RunRecord, evidence: Evidence): boolean {
  if (hasSucceeded(record, evidence)) return true;
  if (record.remote?.scheduler === 'slurm') return evidence.rows?.every(({ state }) => ENDED.test(state)) ?? false;
  return hasExited(record, evidence.status) || evidence.alive === false;
}

function whileLive(record: RunRecord, { status, rows }: Evidence): Verdict {
  if (rows === undefined) {
    const began = record.state === 'pending' && status.tasks.some(({ exitCode }) => exitCode === undefined);
    return began ? { state: 'running', reason: undefined } : { state: record.state, reason: record.reason };
  }
  const live = rows.filter(({ state }) => !ENDED.test(state));
  if (live.every(({ state }) => WAITING.test(state))) {
    const reason = live.find((row) => isHeld(row.reason) || row.reason !== 'None')?.reason ?? 'None';
    return { state: 'pending', reason: explainPending(reason) };
  }
  const suspended = live.some(({ state }) => state === 'SUSPENDED' || state === 'STOPPED');
  return { state: 'running', reason: suspended ? 'Slurm has suspended it.' : undefined };
}

/** By number from 1. A host's signals are these, whatever system this machine runs. */
const LINUX_SIGNALS = `HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP
  TTIN TTOU URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS`.split(/\s+/);

function signalName(number: number, { remote }: RunRecord): string | undefined {
  if (remote) return LINUX_SIGNALS[number - 1] && `SIG${LINUX_SIGNALS[number - 1]}`;
  return Object.entries(constants.signals).find(([, own]) => own === number)?.[0];
}

function describeExit(code: number, record: RunRecord): string {
  const signal = signalName(code - 128, record);
  if (signal === 'SIGKILL')
    return 'It was killed by SIGKILL, which is also how the system ends what runs out of memory.';
  return signal ? `It was killed by ${signal}.` : `It ended with exit status ${code}.`;
}

function afterwards(record: RunRecord, { status, rows = [], accounting, stderr = '', diskFull }: Evidence): Verdict {
  const states = rows.length > 0 ? rows.map(({ state }) => state) : (accounting?.states ?? []);
  const slurmSays = (...names: string[]): boolean => names.some((name) => states.includes(name));
  // The log is the only witness once Slurm has forgotten the job. What it says before a requeue is out of date.
  const log = states.length > 0 || status.tasks.some(({ starts }) => starts > 1) ? '' : stderr;
  const endedBySlurm = /\*\*\* JOB \S+ ON \S+ CANCELLED AT \S+ (.*?)\*\*\*/.exec(log)?.[1];
  const causes = [status.interrupted, ...status.tasks.map(({ stopped }) => stopped)];
  const failures = status.tasks.filter(({ exitCode }) => exitCode);
  const failed = (reason: string): Verdict => ({ state: 'failed', reason });

  if (record.cancelRequested) return CANCELLED;
  if (slurmSays('TIMEOUT', 'DEADLINE') || causes.includes('timeout') || endedBySlurm?.includes('TIME LIMIT')) {
    return { state: 'timeout', reason: 'It reached its time limit.' };
  }
  const memoryMessage = /oom[-_]kill event|Exceeded job memory limit|exceeded memory limit/.test(stderr);
  if (slurmSays('OUT_OF_MEMORY') || accounting?.outOfMemory || memoryMessage) {
    return { ...failed('It ran out of memory. Ask for more with mem_per_process.'), outOfMemory: true };
  }
  if (slurmSays('NODE_FAIL', 'BOOT_FAIL') || /DUE TO NODE FAILURE|srun: error: Node failure/.test(log)) {
    return failed('A node failed while it ran.');
  }
  if (slurmSays('PREEMPTED') || endedBySlurm?.includes('PREEMPTION')) {
    return { state: 'cancelled', reason: 'Slurm gave its nodes to a job of higher priority.' };
  }
  if (slurmSays('CANCELLED') || endedBySlurm !== undefined) {
    return { state: 'cancelled', reason: 'It was cancelled in Slurm.' };
  }
  if (exitedCleanly(record, status)) {
    const aborted = slurmSays('FAILED') || log.includes('srun: Job step aborted');
    return aborted ? failed('Slurm aborted it. See its error log.') : { state: 'completed', reason: undefined };
  }
  if (status.error) return { ...failed(status.error), explained: true };
  if (diskFull) return failed('The disk that holds its run folder is full. Free some space, then resume it.');
  if (causes.includes('signal')) return { state: 'cancelled', reason: 'It was stopped by a signal.' };
  if (failures.length > 0) {
    const count = status.tasks.length > 1 ? `${failures.length} of ${status.tasks.length} tasks failed. ` : '';
    return failed(count + describeExit(failures[0].exitCode ?? 1, record));
  }
  if (hasExited(record, status)) return failed('The workload ended without a result. See its error log.');
  if (states.length > 0 && states.every((state) => state === 'COMPLETED')) {
    return { state: 'completed', reason: undefined };
  }
  if (record.remote?.scheduler === 'slurm' && status.tasks.length === 0) {
    const advice = `check that the compute nodes can write to ${record.remote.dir}; SLIPWAY_HOME names another place.`;
    if (slurmSays('FAILED')) return failed(`Slurm could not start it. See its error log, and ${advice}`);
    return { state: 'cancelled', reason: `It left the queue without starting. If nobody cancelled it, ${advice}` };
  }
  if (slurmSays('FAILED')) return failed('Slurm reports that it failed, and it left no exit status.');
  return { state: 'lost', reason: 'It is gone and left no exit status: it was killed, or its machine went down.' };
}

/** What the evidence says of a run, as changes to its record. */
export function judge(record: RunRecord, evidence: Evidence): Verdict & Partial<RunRecord> {
  const { tasks, summary } = evidence.status;
  const starts = tasks.map(({ startedAt }) => startedAt).sort((a, b) => a - b);
  if (!isOver(record, evidence)) return { ...whileLive(record, evidence), startedAt: starts.at(0) };
  const ends = tasks.flatMap(({ endedAt }) => endedAt ?? []).sort((a, b) => a - b);
  const succeeded = hasSucceeded(record, evidence);
  return {
    ...(succeeded ? { state: 'completed', reason: undefined } : afterwards(record, evidence)),
    startedAt: starts.at(0),
    endedAt: ends.at(-1) ?? Date.now(),
    exitCode: (tasks.find(({ exitCode }) => exitCode) ?? tasks.at(0))?.exitCode,
    summary,
  };
}

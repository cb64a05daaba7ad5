import { quote } from 'shlex';
import { writesCheckpoints } from '../workloads/settings';
import { SCRIPT_FILE } from './folder';
import type { RunRecord } from './record';

/** How long a workload may take to finish its step and write a checkpoint when it is asked to stop. */
export const CHECKPOINT_GRACE_SECONDS = 20;
const TERMINATE_GRACE_SECONDS = 5;

const RUN_JOB = `bash "$SLIPWAY_RUN_DIR/${SCRIPT_FILE}" </dev/null`;
// Any signal that has a trap ends a wait.
const AWAIT_JOB = 'while [ -z "$cause" ] && kill -0 $job; do wait $job; done 2>/dev/null';

/** The comments that a script begins with, which for Slurm are its request. */
function header(script: string): string {
  const lines = script.split('\n');
  const firstCommand = lines.findIndex((line) => !/^\s*(#|$)/.test(line));
  return lines.slice(0, firstCommand).join('\n').trimEnd();
}

/** Slurm keeps the time, and signals every process of the job by itself. */
function underSlurm(graceful: boolean): string[] {
  return [
    'rm -f "$attempt".rank* "$attempt.stop"',
    graceful ? `note deadline "$(SLURM_TIME_FORMAT=%s squeue -h -j "$SLURM_JOB_ID" -o %e | head -n 1)"` : '',
    `${RUN_JOB} &`,
    'job=$!',
    AWAIT_JOB,
    '[ -z "$cause" ] || note stopped $cause',
  ];
}

/** Does Slurm's part: keeps the time limit, shows signs of life, and lets no rank outlive the supervisor. */
function alone(graceful: boolean, limit: number | undefined): string[] {
  const timer = limit ? `; ((SECONDS < ${limit})) || kill -ALRM $$` : '';
  return [
    'await() { for ((tick = 0; tick < 20 * $2; tick++)); do kill -0 -- "$1" || return; sleep 0.05; done; }',
    graceful && limit ? `note deadline $(($(date +%s) + ${limit}))` : '',
    `set -m; ${RUN_JOB} &`,
    'job=$!; set +m',
    `(while kill -0 $$; do sleep 1${timer}; ((++beat % 10)) || touch "$status"; done`,
    '  kill -KILL -- -$job) >/dev/null 2>&1 &',
    'trap "kill $!" EXIT',
    AWAIT_JOB,
    'if [ -n "$cause" ]; then',
    '  note stopped $cause',
    graceful ? `  : >"$attempt.stop"; await $job ${CHECKPOINT_GRACE_SECONDS}` : '',
    // What the job left in the background, such as a `tee` of its log, gets a moment to finish by itself.
    'else await -$job 1',
    'fi 2>/dev/null',
    `{ kill -TERM -- -$job && await -$job ${TERMINATE_GRACE_SECONDS} && kill -KILL -- -$job; } 2>/dev/null`,
  ];
}

/**
 * `run.sh`, which runs the job's script and notes in `status/` when it started and how it ended. That tells the
 * outcome on a site with no accounting, long after the job has left the queue. `dir` is the run folder where it runs.
 */
export function supervisorScript(record: RunRecord, dir: string, script: string, timeSeconds?: number): string {
  const slurm = record.remote?.scheduler === 'slurm';
  const graceful = writesCheckpoints(record.kind);
  return `${slurm ? header(script) : '#!/bin/bash'}

export SLIPWAY_RUN_DIR=${quote(dir)}
export SLIPWAY_RESULTS=$SLIPWAY_RUN_DIR/results SLIPWAY_CHECKPOINTS=$SLIPWAY_RUN_DIR/checkpoints
export SLIPWAY_RESUME=$((${record.attempt} + \${SLURM_RESTART_COUNT:-0} > 1))
attempt=$SLIPWAY_RUN_DIR/status/${record.attempt}
status=$attempt${record.remote?.tasks ? '.$SLURM_ARRAY_TASK_ID' : ''}
note() { echo "$1 \${EPOCHREALTIME:-$(date +%s)} $2" >>"$status"; }

cause=
trap 'cause=\${cause:-signal}' TERM INT HUP
trap 'cause=\${cause:-timeout}' ALRM
for name in USR1 USR2 URG; do trap "kill -$name \\$job" $name; done

note started
${(slurm ? underSlurm(graceful) : alone(graceful, timeSeconds)).filter(Boolean).join('\n')}
wait $job 2>/dev/null
code=$?
note exited $code
exit $code
`;
}

import { quote } from 'shlex';
import { writesCheckpoints } from '../workloads/settings';
import { SCRIPT_FILE } from './folder';
import type { RunRecord } from './record';

/** How long a workload may take to finish its step and write a checkpoint when it is asked to stop. */
export const CHECKPOINT_GRACE_SECONDS = 20;
const TERMINATE_GRACE_SECONDS = 5;

/** The comments that a script begins with, which for Slurm are its request. */
function header(script: string): string {
  const lines = script.split('\n');
  const firstCommand = lines.findIndex((line) => !/^\s*(#|$)/.test(line));
  return lines.slice(0, firstCommand).join('\n').trimEnd();
}

const SLURM_DEADLINE = `note deadline "$(SLURM_TIME_FORMAT=%s squeue -h -j "$SLURM_JOB_ID" -o %e | head -n 1)"`;

/** Does Slurm's part where there is none: keeps the time limit, and lets no rank outlive the supervisor. */
function watchdog(limit: number | undefined): string {
  const timer = limit ? `; ((SECONDS < ${limit})) || kill -ALRM $$` : '';
  return `(while kill -0 $$; do sleep 1${timer}; done; kill -KILL -- -$job) >/dev/null 2>&1 &\nwatchdog=$!`;
}

/**
 * `run.sh`, which runs the job's script and notes in `status/` when it started and how it ended. That tells the
 * outcome on a site with no accounting, long after the job has left the queue. `dir` is the run folder where it runs.
 */
export function supervisorScript(record: RunRecord, dir: string, script: string, timeSeconds?: number): string {
  const slurm = record.remote?.scheduler === 'slurm';
  const graceful = writesCheckpoints(record.kind);
  const ownDeadline = timeSeconds ? `note deadline $(($(date +%s) + ${timeSeconds}))` : '';
  return `${slurm ? header(script) : '#!/bin/bash'}

export SLIPWAY_RUN_DIR=${quote(dir)}
export SLIPWAY_RESULTS=$SLIPWAY_RUN_DIR/results SLIPWAY_CHECKPOINTS=$SLIPWAY_RUN_DIR/checkpoints
export SLIPWAY_RESUME=$((${record.attempt} + \${SLURM_RESTART_COUNT:-0} > 1))
attempt=$SLIPWAY_RUN_DIR/status/${record.attempt}
status=$attempt${record.remote?.tasks ? '.$SLURM_ARRAY_TASK_ID' : ''}
note() { echo "$1 \${EPOCHREALTIME:-$(date +%s)} $2" >>"$status"; }
await() { for ((tick = 0; tick < 20 * $2; tick++)); do kill -0 -- "$1" 2>/dev/null || return; sleep 0.05; done; }

cause=
trap 'cause=\${cause:-signal}' TERM INT HUP
trap 'cause=\${cause:-timeout}' ALRM
for name in USR1 USR2 URG; do trap "kill -$name \\$job" $name; done
${slurm ? 'rm -f "$attempt".rank* "$attempt.stop"' : ''}
note started
${graceful ? (slurm ? SLURM_DEADLINE : ownDeadline) : ''}

set -m
bash "$SLIPWAY_RUN_DIR/${SCRIPT_FILE}" </dev/null &
job=$!
set +m
${slurm ? '' : watchdog(timeSeconds)}

while [ -z "$cause" ] && kill -0 $job; do wait $job; done 2>/dev/null
if [ -n "$cause" ]; then
  note stopped $cause
  ${graceful ? `: >"$attempt.stop"; await $job ${CHECKPOINT_GRACE_SECONDS}` : ''}
  kill -TERM -- -$job
  await -$job ${TERMINATE_GRACE_SECONDS}
  kill -KILL -- -$job
fi 2>/dev/null
wait $job 2>/dev/null
code=$?
note exited $code
${slurm ? '' : 'kill $watchdog'}
exit $code
`.replaceAll(/\n *\n\s*\n/g, '\n\n');
}

import { quote } from 'shlex';
import { QUIET_SLURM } from '../remote/site';
import { OWNER_FILE, SUPERVISOR_FILE } from './folder';
import type { RemotePart } from './record';

/** How long a submission waits for a controller that is down. */
export const SUBMIT_PATIENCE_SECONDS = 600;

// After these, the controller may or may not have the job, so the queue is searched before sbatch is tried again.
const NO_ANSWER =
  'Unable to contact|timed out|Zero Bytes|standby mode|Communication connection failure|receive failure';

// A profile's SBATCH_ACCOUNT and its like would override the job's own directives, so they only fill in the rest.
const FORGET_OVERRIDES = `
for name in $(sed -n 's/^#SBATCH --\\([a-z-]*\\).*/\\1/p' ${SUPERVISOR_FILE}); do
  case $name in
    time) unset SBATCH_TIMELIMIT ;;
    array) unset SBATCH_ARRAY_INX ;;
    mem | mem-per-*) unset \${!SBATCH_MEM_PER_*} ;;
    gres | gpus*) unset SBATCH_GRES \${!SBATCH_GPUS*} ;;
    *) name=\${name//-/_}; unset SBATCH_\${name^^} ;;
  esac
done`;

const SBATCH = `${FORGET_OVERRIDES}
began=$(date +%s)
find_job() {
  local queue
  until queue=$(${QUIET_SLURM}; squeue -h -a --me -t all -o '%i %V %Z'); do
    ((SECONDS < ${SUBMIT_PATIENCE_SECONDS})) || return
    sleep 1
  done
  while read -r id time folder; do
    [ "$folder" = "$dir" ] && ((time >= began - 2)) && echo "\${id%%[+_]*}" && return
  done <<<"$queue"
}
while :; do
  answer=$(sbatch --parsable --chdir="$dir" --output="$dir/stdout.log" --error="$dir/stderr.log" --open-mode=append \\
    ${SUPERVISOR_FILE} 2>&1) && id=$(grep -E '^[0-9]+(;.*)?$' <<<"$answer" | tail -n 1) || id=
  if [ -z "$id" ] && grep -qE '${NO_ANSWER}' <<<"$answer"; then
    id=$(find_job)
    [ -z "$id" ] && ((SECONDS < ${SUBMIT_PATIENCE_SECONDS})) && sleep 1 && continue
  fi
  break
done
if [ -n "$id" ]; then note submitted "\${id%%;*}"; else note refused "\${answer//$'\\n'/ }"; fi`;

// What has this mark's date is not fetched from work/; what cp -p or tar makes older is. Some file systems keep whole
// seconds, so the mark is set back.
const DATE_INPUTS = `touch -r $file -d '-2 seconds' ${OWNER_FILE}; find work -type f -exec touch -r ${OWNER_FILE} {} +`;

const DETACH = `
setsid bash ${SUPERVISOR_FILE} >>stdout.log 2>>stderr.log &
note submitted $!`;

/**
 * Starts an attempt at most once, however often it is run and wherever the connection is cut: the first to create the
 * attempt's file submits and writes the answer there, and every run of the script prints that file.
 */
export function submissionScript({ dir, scheduler }: RemotePart, attempt: number): string {
  return `dir=${quote(dir)}; file=status/${attempt}.submit; cd "$dir" || exit
note() { echo "$1 $(date +%s) $2" >>$file; }
if (set -C; : >$file) 2>/dev/null; then
  note claimed || { rm -f $file; exit 1; }
  ${DATE_INPUTS}
  (${scheduler === 'slurm' ? SBATCH : DETACH}
  ) </dev/null >/dev/null 2>&1
fi
until grep -qE '^(submitted|refused)' $file; do
  [ -e $file ] || { echo "$dir/$file cannot be written. Is the disk full?" >&2; exit 1; }
  ((SECONDS < ${SUBMIT_PATIENCE_SECONDS + 60})) || break
  sleep 0.2
done
cat $file`;
}

import { atLeast } from '../../cluster/release';
import type { Plan } from '../plan';
import { MAKE_SCRATCH, together } from './concurrency';
import { deviceRequest } from './directives';
import { LIST_HOSTS } from './helpers';
import type { Launch, Launching, Part } from './rank-function';
import { continued, defineFunction, paragraphs, quote, snippet, type Lines } from './shell';

/** srun would read the allocation's values from the environment, and the first component's for all. */
export const FORGET_ALLOCATION: Lines = [
  '# Each step states its own size, and takes the memory of its component.',
  'unset "${!SLURM_NTASKS_PER_NODE@}" "${!SLURM_MEM_PER_@}"',
];

const WATCH_SRUN = snippet(`
  # Before Slurm 24.11, srun can hang under PMIx once its components have ended. So they end in turn, each rank
  # reports its status, and an srun that outlives them all by 10 s is stopped.
  run_and_report() {
    trap : INT TERM USR1 USR2
    ("$1")
    local status=$?
    sleep "$2"
    echo "$status" >> "$SLIPWAY_ENDED"
    return "$status"
  }
  export -f run_and_report

  # With PMIx's shared-memory store, a rank of such a world now and then crashes as it starts.
  export PMIX_MCA_gds=\${PMIX_MCA_gds:-hash}

  # watched RANKS COMMAND...
  watched() {
    local ended srun watchdog status=0
    ended=$(mktemp "$PWD/.slipway-XXXXXXXX") || { SLIPWAY_ENDED=/dev/null "\${@:2}"; return; }
    SLIPWAY_ENDED=$ended "\${@:2}" &
    srun=$!
    (
      while (($(wc -l < "$ended") < $1)); do
        # After a failure, srun kills the other ranks of an MPI world before they can report.
        if [[ $* == *--kill-on-bad-exit* ]] && grep -qvx 0 "$ended"; then break; fi
        sleep 2
      done
      sleep 10
      kill -KILL "$srun"
    ) > /dev/null 2>&1 &
    watchdog=$!
    wait "$srun" || status=$?
    kill "$watchdog" 2> /dev/null || true
    if ((status == 137 && $(grep -cx 0 "$ended") == $1)); then status=0; fi
    rm -f "$ended"
    return "$status"
  }
`);
const LINGER_SECONDS = 0.3;

const ranksOf = ({ parts }: Launch): number => parts.reduce((sum, { segment }) => sum + segment.ranks, 0);

function mayHang({ job, site, allocation }: Plan, { isMpi, parts }: Launch): boolean {
  const mayUsePmix = isMpi ? /^(pmix|none)/.test(job.mpiPlugin ?? site.mpiDefault) : site.mpiDefault.startsWith('pmix');
  return mayUsePmix && parts.length > 1 && allocation !== 'shared' && !atLeast(site.release, '24.11');
}

export function hostsOf({ segment }: Part, tasksPerNode = segment.nodes[0].length): string {
  return `list_hosts ${segment.firstNode} ${segment.nodes.length} ${tasksPerNode}`;
}

export function nodelistOf(part: Part): string {
  return `--nodelist="$(${hostsOf(part, 1)} | paste -sd,)"`;
}

function chooseMpiPlugin({ job, site }: Plan): Lines {
  if (job.mpiPlugin) return [`export SLURM_MPI_TYPE=${quote(job.mpiPlugin)}`];
  if (site.mpiDefault !== 'none' || !job.groups.some((group) => group.isMpi)) return [];
  return [
    '# The site sets no MpiDefault, without which every rank would be a world of its own.',
    'if srun --mpi=list 2>&1 | grep -q pmix; then plugin=pmix; else plugin=pmi2; fi',
    'export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-$plugin}',
  ];
}

function srunFor({ isMpi }: Launch, plan: Plan): string {
  const besideWorld = !isMpi && plan.job.groups.some((group) => group.isMpi);
  return `srun --export=ALL${isMpi ? ' --kill-on-bad-exit=1' : ''}${besideWorld ? ' --mpi=none' : ''}`;
}

/** Each segment has nodes of its own: a component, or some nodes of the one allocation. */
function separateStep(plan: Plan, launch: Launch, isAlone: boolean): Lines {
  const steps = launch.parts.map((part, index) => {
    const { component, nodes, ranks, threads } = part.segment;
    const { isPerTask, devices } = plan.components[component];
    const options = [
      ...(plan.components.length > 1 ? [`--het-group=${component}`] : []),
      ...(plan.allocation === 'steps' && !isAlone ? [nodelistOf(part)] : []),
      // Slurm 22.05 and 23.02 do not pass --cpus-per-task on from sbatch.
      `${isPerTask ? '' : `--nodes=${nodes.length} `}--ntasks=${ranks} --cpus-per-task=${threads}`,
      ...(isPerTask && devices > 0
        ? [`--gpus-per-task=${quote(deviceRequest(plan.components[component]))} --gpu-bind=none`]
        : []),
      `--distribution=block:block${nodes.length > 1 && !isPerTask ? ',NoPack' : ''}`,
    ];
    const command = mayHang(plan, launch)
      ? `'run_and_report ${part.name} ${(LINGER_SECONDS * (index % 10)).toFixed(1)}'`
      : part.name;
    return `${options.join(' ')} bash -c ${command}`;
  });
  const watch = mayHang(plan, launch) ? `watched ${ranksOf(launch)} ` : '';
  return continued([watch + srunFor(launch, plan), ...steps.map((step, index) => (index > 0 ? `: ${step}` : step))]);
}

const dispatcherOf = (launch: Launch): string => (launch.isMpi ? 'start_mpi_rank' : 'start_rank');

function defineDispatcher(launch: Launch): Lines {
  const name = dispatcherOf(launch);
  const branches = launch.parts.map(
    ({ name, firstTask, segment }, index) =>
      `${index === 0 ? 'if' : 'elif'} ((SLURM_PROCID < ${firstTask + segment.ranks})); then ${name}`,
  );
  return [...defineFunction(name, [...branches, 'fi']), `export -f ${name}`];
}

const hostFileOf = (launch: Launch): string => `"$scratch/${launch.isMpi ? 'mpi-' : ''}hosts"`;

/** One step holds all that the job has, and each rank takes its part of it. */
function sharedStep(plan: Plan, launch: Launch): Lines {
  const nodes = new Set(launch.parts.flatMap(({ segment }) => segment.nodes.map((_, at) => segment.firstNode + at)));
  const isSpread = plan.components[0].nodes.length > 1;
  return continued([
    `${isSpread ? `SLURM_HOSTFILE=${hostFileOf(launch)} ` : ''}${srunFor(launch, plan)}`,
    `--nodes=${nodes.size} --ntasks=${ranksOf(launch)}${isSpread ? ' --distribution=arbitrary' : ''}`,
    `--cpus-per-task=1 --whole --overcommit --overlap --mem=0 --cpu-bind=none bash -c ${dispatcherOf(launch)}`,
  ]);
}

function writeHostFile(launch: Launch, file: string): string {
  return `{ ${launch.parts.map((part) => `${hostsOf(part)};`).join(' ')} } > ${file}`;
}

export function launchWithSrun(plan: Plan, launches: Launch[]): Launching {
  const isShared = plan.allocation === 'shared';
  const isSpread = isShared && plan.components[0].nodes.length > 1;
  const listsHosts = isSpread || (plan.allocation === 'steps' && launches.length > 1);
  return {
    taskNumber: () => 'SLURM_PROCID',
    definitions: paragraphs(
      ...(isShared ? launches.map(defineDispatcher) : []),
      launches.some((launch) => mayHang(plan, launch)) ? WATCH_SRUN : [],
      listsHosts ? LIST_HOSTS : [],
      chooseMpiPlugin(plan),
      FORGET_ALLOCATION,
    ),
    commands: [
      ...(isSpread ? [...MAKE_SCRATCH, ...launches.map((launch) => writeHostFile(launch, hostFileOf(launch)))] : []),
      ...together(
        launches.map((launch) =>
          isShared ? sharedStep(plan, launch) : separateStep(plan, launch, launches.length === 1),
        ),
      ),
    ],
  };
}

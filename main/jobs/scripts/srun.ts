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

const LINGER = snippet(`
  # Before Slurm 24.11, srun can hang when two components end at the same moment under PMIx. So they end in turn.
  run_then_sleep() {
    trap : INT TERM USR1 USR2
    ("$1")
    local status=$?
    sleep "$2"
    return "$status"
  }
  export -f run_then_sleep
`);

/** The hang is a race between the first two to end, so the first gets a lead that even a busy node cannot close. */
const lingerSeconds = (index: number): string => (index === 0 ? 0 : 2 + 0.3 * ((index - 1) % 10)).toFixed(1);

function mustEndInTurn({ job, site, allocation }: Plan, { isMpi, parts }: Launch): boolean {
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
    const command = mustEndInTurn(plan, launch) ? `'run_then_sleep ${part.name} ${lingerSeconds(index)}'` : part.name;
    return `${options.join(' ')} bash -c ${command}`;
  });
  return continued([srunFor(launch, plan), ...steps.map((step, index) => (index > 0 ? `: ${step}` : step))]);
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
  const ranks = launch.parts.reduce((sum, { segment }) => sum + segment.ranks, 0);
  const nodes = new Set(launch.parts.flatMap(({ segment }) => segment.nodes.map((_, at) => segment.firstNode + at)));
  const isSpread = plan.components[0].nodes.length > 1;
  return continued([
    `${isSpread ? `SLURM_HOSTFILE=${hostFileOf(launch)} ` : ''}${srunFor(launch, plan)}`,
    `--nodes=${nodes.size} --ntasks=${ranks}${isSpread ? ' --distribution=arbitrary' : ''}`,
    `--cpus-per-task=1 --whole --overcommit --overlap --mem=0 --cpu-bind=none bash -c ${dispatcherOf(launch)}`,
  ]);
}

export function writeHostFile(launch: Launch, file: string): string {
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
      launches.some((launch) => mustEndInTurn(plan, launch)) ? LINGER : [],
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

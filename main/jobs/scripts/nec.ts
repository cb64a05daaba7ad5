import { formatRanges } from '../../cluster/hostlist';
import type { Plan } from '../plan';
import { MAKE_SCRATCH } from './concurrency';
import { LIST_HOSTS } from './helpers';
import type { Launch, Launching, Part } from './rank-function';
import { continued, defineFunction, indent, paragraphs, snippet, type Lines } from './shell';
import { FORGET_ALLOCATION, hostsOf, nodelistOf } from './srun';
import { sweepVariables } from './sweep';

const FIND_MPIRUN = snippet(`
  nec_mpirun=\${NEC_MPIRUN:-/opt/nec/ve/bin/mpirun}
  [[ -x $nec_mpirun ]] || nec_mpirun=mpirun
`);

const RUN_DAEMON = snippet(`
  # run_mpid FIRST TOTAL HOST_FILE: a daemon of NEC MPI's batch mode, numbered across all segments.
  run_mpid() {
    export _NECMPI_VH_NODENUM=$(($1 + SLURM_PROCID)) _NECMPI_VH_NUM_NODES=$2 _NECMPI_JOBTYPE=BATCH
    if ((_NECMPI_VH_NODENUM == 0)); then export _NECMPI_VH_NODEFILE=$3; fi
    if (($2 > 1)) && hash vehcalist 2> /dev/null; then
      _NEC_HCA_LIST_MPI=$(vehcalist)
      export _NEC_HCA_LIST_MPI
    fi
    exec "\${MPIDPATH:-/opt/nec/ve/mpi/libexec/mpid}"
  }
  export -f run_mpid
`);

const BATCH_MODE = snippet(`
  export NMPI_PORT_RANGE=\${NMPI_PORT_RANGE:-25257:25266}
  export NMPI_RETRY_CONNECT=\${NMPI_RETRY_CONNECT:-10} NMPI_INTERVAL_CONNECT=\${NMPI_INTERVAL_CONNECT:-1}
  export PBS_ENVIRONMENT=PBS_BATCH NQSII_MPI_OUTPUT=JOB _NECMPI_JOBTYPE=BATCH
  export _NECMPI_REQID=$SLURM_JOB_ID _NECMPI_MID=0 _NECMPI_VH_NODENUM=0
`);

const RUN_THEN_STOP_DAEMONS = snippet(`
  local status=0
  "$nec_mpirun" "$@" || status=$?
  # The daemons end with mpirun, unless it never reached them.
  for _ in {1..50}; do [[ -z $(jobs -rp) ]] || sleep 0.1; done
  jobs -rp | xargs -r kill 2> /dev/null || true
  return "$status"
`);

function defineWrapper(plan: Plan, helpers: string[]): Lines {
  const variables = sweepVariables(plan.job);
  return [
    '# smpirun splits arguments at spaces and drops the exit status. So each segment runs a file that holds its',
    '# arguments, and leaves a mark behind unless its rank succeeds.',
    ...defineFunction('write_wrapper', [
      'touch "$scratch/unfinished.$1"',
      '{',
      ...indent([
        `echo '#!/bin/bash'`,
        ...(variables.length > 0 ? [`declare -p ${variables.join(' ')}`] : []),
        `declare -f ${[...helpers, '"$1"'].join(' ')}`,
        'echo "mark=\\$(mktemp $scratch/unfinished.XXXXXXXX) || exit"',
        'echo "rm -f $scratch/unfinished.$1"',
        'echo "($1)"',
        'echo "status=\\$?; ((status)) || rm \\"\\$mark\\"; exit \\$status"',
      ]),
      '} > "$scratch/$1"',
      'chmod +x "$scratch/$1"',
    ]),
  ];
}

const CHECK_MARKS = snippet(`
  # Writing to the folder makes a network file system show what other nodes have done to it.
  touch "$scratch/checked"
  if compgen -G "$scratch/unfinished.*" > /dev/null; then
    echo 'A rank failed or never started.' >&2
    exit 1
  fi
`);

/** Under hetjob a component has one segment; within one allocation, host and VE ranks need daemons of their own. */
function defineOwnLauncher(plan: Plan, { parts }: Launch): Lines {
  const isWhole = plan.allocation === 'hetjob';
  const total = parts.reduce((sum, part) => sum + part.segment.nodes.length, 0);
  let first = 0;
  const daemons = parts.flatMap((part) => {
    const { component, nodes } = part.segment;
    const isHet = plan.components.length > 1;
    const hosts = `scontrol show hostnames "$SLURM_JOB_NODELIST${isHet ? `_HET_GROUP_${component}` : ''}"`;
    const leavesDevices = !isWhole && !part.group.gpus;
    const where = isWhole
      ? [...(isHet ? [`--het-group=${component}`] : [])]
      : [nodelistOf(part), '--overlap --mem=0', ...(leavesDevices ? ['--gres=none'] : [])];
    const size = `--nodes=${nodes.length} --ntasks=${nodes.length} --ntasks-per-node=1`;
    const start = continued([
      [`${leavesDevices ? 'env -u SLURM_GPUS_PER_NODE ' : ''}srun --export=ALL --mpi=none`, ...where].join(' '),
      `${size} --cpus-per-task=${plan.components[component].coresPerTask}`,
      `bash -c 'run_mpid "$@"' mpid ${first} ${total} "$PWD/$scratch/hosts" &`,
    ]);
    first += nodes.length;
    return { list: `${isWhole ? hosts : hostsOf(part, 1)} >> "$scratch/hosts"`, start };
  });
  return paragraphs(isWhole ? [] : LIST_HOSTS, RUN_DAEMON, [
    "# Starts one mpid on each node of every segment, under Slurm's control, and then NEC's mpirun.",
    ...defineFunction('own_smpirun', [
      ...BATCH_MODE,
      `export _NECMPI_VH_NUM_NODES=${total}`,
      ...FORGET_ALLOCATION.slice(1),
      ...daemons.map(({ list }) => list),
      ...daemons.flatMap(({ start }) => start),
      ...RUN_THEN_STOP_DAEMONS,
    ]),
  ]);
}

function chooseLauncher({ allocation, components }: Plan): Lines {
  if (allocation !== 'hetjob') return ['launcher=own_smpirun'];
  const isHet = components.length > 1;
  const knowsHetjobs = ` && grep -qiE 'het[-_](group|size)' "$(command -v smpirun)"`;
  return [
    `# The site's smpirun serves if it is installed${isHet ? ' and, unlike the published one, knows hetjobs' : ''}.`,
    'launcher=own_smpirun',
    `if hash smpirun vehcalist 2> /dev/null${isHet ? knowsHetjobs : ''}; then launcher=smpirun; fi`,
  ];
}

function segmentOptions(plan: Plan, { segment, name }: Part): string {
  const { nodes, ranks, onVectorEngine, component } = segment;
  const isEven = nodes.at(-1)!.length === nodes[0].length;
  const cards = [...new Set(nodes[0].flatMap((slot) => slot.devicePositions))];
  const hasSomeCards =
    onVectorEngine && (plan.site.scheduler === 'none' || cards.length < plan.components[component].devices);
  return [
    ...(onVectorEngine ? [] : ['-vh']),
    plan.segments.length === 1 && nodes.length > 1 && isEven
      ? `-nn ${nodes.length} -ppn ${nodes[0].length}`
      : `-np ${ranks}`,
    ...(hasSomeCards ? [`-ve ${formatRanges(cards)}`] : []),
    `"$scratch/${name}"`,
  ].join(' ');
}

export function launchWithNecMpi(plan: Plan, [launch]: Launch[], helpers: string[]): Launching {
  const { parts } = launch!;
  const hasDaemons = plan.launcher === 'smpirun';
  const segments = parts.map((part, index) => `${index > 0 ? ': ' : ''}${segmentOptions(plan, part)}`);
  return {
    taskNumber: () => '${MPIRANK:-0}',
    definitions: paragraphs(
      defineWrapper(plan, helpers),
      FIND_MPIRUN,
      hasDaemons ? defineOwnLauncher(plan, launch!) : [],
      hasDaemons ? chooseLauncher(plan) : [],
    ),
    commands: [
      ...MAKE_SCRATCH,
      ...parts.map(({ name }) => `write_wrapper ${name}`),
      ...continued([
        hasDaemons ? '"$launcher"' : '"$nec_mpirun"',
        ...segments.slice(0, -1),
        `${segments.at(-1)} || exit`,
      ]),
      ...CHECK_MARKS,
    ],
  };
}

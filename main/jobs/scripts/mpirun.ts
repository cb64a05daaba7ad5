import type { Plan } from '../plan';
import { MAKE_SCRATCH, REMEMBER, awaitAll, inBackground } from './concurrency';
import { LIST_HOSTS } from './helpers';
import type { Launch, Launching, Part } from './rank-function';
import { continued, paragraphs, type Lines } from './shell';
import { hostsOf } from './srun';

/** As variables and not options, so that MPICH's mpirun takes the same command. */
const OPEN_MPI_SETTINGS: Lines = [
  '# The ranks bind themselves, so Open MPI (4, then 5) must neither bind nor count them.',
  'export OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_rmaps_base_oversubscribe=1',
  'export PRTE_MCA_hwloc_default_binding_policy=none PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe',
  'export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1',
];

const REQUIRE_MPIRUN: Lines = [
  'if ! hash mpirun 2> /dev/null; then',
  `  echo 'This job has several MPI ranks, but mpirun is not on PATH. Install Open MPI, or load its module.' >&2`,
  '  exit 127',
  'fi',
];

const hostFileOf = (part: Part): string => `"$scratch/${part.name}"`;

function mpirunCommand({ parts }: Launch, isSpread: boolean): Lines {
  const programs = parts.map(
    (part) => `-np ${part.segment.ranks}${isSpread ? ` --hostfile ${hostFileOf(part)}` : ''} bash -c ${part.name}`,
  );
  return continued([
    `mpirun${isSpread ? ' --map-by seq' : ''}`,
    ...programs.map((program, index) => (index > 0 ? `: ${program}` : program)),
  ]);
}

function startInTurn({ name, firstTask, segment }: Part): Lines {
  if (segment.ranks === 1) return inBackground([`${name} ${firstTask}`]);
  return [`for task in {${firstTask}..${firstTask + segment.ranks - 1}}; do ${name} "$task" & ${REMEMBER}; done`];
}

/** On one node, only a world of several ranks needs MPI; other processes are started by the shell. */
export function launchWithMpirun(plan: Plan, launches: Launch[]): Launching {
  const isSpread = plan.components[0].nodes.length > 1;
  const parts = launches.flatMap((launch) => launch.parts);
  const isSingle = (some: Part[]): boolean => some.length === 1 && some[0].segment.ranks === 1;
  const usesMpirun = (launch: Launch): boolean => isSpread || (launch.isMpi && !isSingle(launch.parts));

  const run = (): Lines => {
    if (isSingle(parts)) return [`${parts[0].name} 0`];
    if (launches.length === 1 && usesMpirun(launches[0])) return mpirunCommand(launches[0], isSpread);
    return awaitAll(
      launches.flatMap((launch) =>
        usesMpirun(launch) ? inBackground(mpirunCommand(launch, isSpread)) : launch.parts.flatMap(startInTurn),
      ),
    );
  };
  // Each mpirun starts its daemons as a step, and a second step would otherwise wait for the first.
  const overlap =
    isSpread && launches.length > 1
      ? ['export SLURM_OVERLAP=1 SLURM_MEM_PER_NODE=0', 'unset SLURM_MEM_PER_CPU SLURM_MEM_PER_GPU']
      : [];
  return {
    taskNumber: (launch) => (usesMpirun(launch) ? '${OMPI_COMM_WORLD_RANK:-$PMI_RANK}' : '$1'),
    definitions: launches.some(usesMpirun)
      ? paragraphs(isSpread ? LIST_HOSTS : [], REQUIRE_MPIRUN, [...OPEN_MPI_SETTINGS, ...overlap])
      : [],
    commands: [
      ...(isSpread ? [...MAKE_SCRATCH, ...parts.map((part) => `${hostsOf(part)} > ${hostFileOf(part)}`)] : []),
      ...run(),
    ],
  };
}

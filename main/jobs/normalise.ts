import { posix } from 'node:path';
import { isVectorEngine } from '../cluster/model';
import { formatCount } from '../support/units';
import { MAX_PROCESSES } from './fields';
import { GPU_TYPES, type GpuType, type Group, type Job } from './job';
import { JobError } from './job-error';
import { ownArray } from './own-array';
import { SYNONYMS } from './pilot';
import { formatRatio } from './ratio';
import type { GroupFile, JobFile } from './schema';
import { sweepSize } from './sweep';

/** Slurm's default MaxArraySize, less one. */
const MAX_SWEEP = 1000;
const ONE = { numerator: 1, denominator: 1 };

type Refuse = (key: string, message: string) => never;

/** The same group under RFC 7's names. */
function translate(written: GroupFile, refuse: Refuse): GroupFile {
  const group = { ...written };
  for (const [key, synonyms] of Object.entries(SYNONYMS)) {
    const given = [key as keyof GroupFile, ...synonyms].filter((name) => written[name] !== undefined);
    if (given.length > 1 && key !== 'name') {
      refuse(given[1], `"${given[0]}" and "${given[1]}" are two names for one setting. Keep one.`);
    }
    if (given[0]) Object.assign(group, { [key]: written[given[0]] });
  }
  // The oldest description has one "cores", which counts ranks under MPI and threads otherwise.
  if (written.cores !== undefined) {
    if (group.processes !== undefined || group.cores_per_process !== undefined) {
      refuse('cores', '"cores" is the total of an old compute unit. Did you mean "cores_per_process"?');
    }
    group[written.mpi ? 'processes' : 'cores_per_process'] = written.cores;
  }
  // RADICAL-Pilot takes several ranks to mean MPI unless told otherwise.
  if (written.use_mpi ?? written.mpi ?? (written.ranks ?? 1) > 1) group.process_type ??= 'MPI';
  group.gpu_type ||= GPU_TYPES.find((type) => type === written.gpu_process_type || type === written.gpu_thread_type);
  return group;
}

function devicesOf(group: GroupFile, refuse: Refuse): Pick<Group, 'gpus' | 'gpuType' | 'gresType'> {
  const { gres_type: gresType, gpus_per_process: asked } = group;
  const gpuType: GpuType | undefined = group.gpu_type || (isVectorEngine(gresType) ? 'VE' : undefined);
  if (asked?.numerator === 0 || !(asked ?? gpuType ?? gresType)) return {};
  if (asked && asked.denominator > 1 && asked.numerator > asked.denominator) {
    refuse(
      'gpus_per_process',
      `A rank cannot have ${formatRatio(asked)} devices. Give a whole number, or less than 1.`,
    );
  }
  return { gpus: asked ?? (group.nodes ? 'share' : ONE), gpuType, gresType };
}

function checkGroup(group: GroupFile, refuse: Refuse): void {
  const { nodes } = group;
  if (group.executable?.trim() === '') refuse('executable', 'The executable is empty. Name a program.');
  if (/^([a-z]:[\\/]|[^/]*\\)/i.test(group.executable ?? '')) {
    refuse(
      'executable',
      `"${group.executable}" is a Windows path. Write it from the job's folder with "/", as in ./a.out.`,
    );
  }
  if (group.workload && group.executable) refuse('workload', 'Give an executable or a workload, not both.');
  if (group.workload && group.arguments?.length) refuse('arguments', 'A workload takes settings, not arguments.');
  if (group.workload?.kind === 'simulate' && (group.processes ?? 1) > 1) {
    refuse(
      'processes',
      `A simulation is one process, not ${group.processes}. Set processes to 1, and give it more cores.`,
    );
  }
  if (nodes && (nodes.numerator === 0 || nodes.numerator > nodes.denominator)) {
    refuse(
      'nodes',
      `"nodes" is each process's share of one node, above 0 and at most 1, not ${formatRatio(nodes)}. ` +
        'For several whole nodes, give that many processes with "nodes: 1".',
    );
  }
  if (nodes && group.cores_per_process) refuse('nodes', 'Give "nodes" or "cores_per_process", not both.');
  if (group.mem_per_node && group.mem_per_process) {
    refuse('mem_per_node', 'Give "mem_per_node" or "mem_per_process", not both.');
  }
}

function normaliseGroup(written: GroupFile, index: number): Group {
  const refuse: Refuse = (key, message) => {
    throw new JobError(message, ['groups', index, key]);
  };
  const group = translate(written, refuse);
  checkGroup(group, refuse);
  const processes = group.processes ?? 1;
  const program = posix.basename(group.executable ?? '').replace(/\p{Cc}/gu, ' ');
  return {
    name: group.name ?? group.workload?.kind ?? (program || `group ${index + 1}`),
    executable: group.executable,
    workload: group.workload,
    arguments: group.arguments ?? [],
    environment: group.environment ?? {},
    modules: group.modules ?? [],
    preExec: group.pre_exec ?? [],
    postExec: group.post_exec ?? [],
    processes,
    processesPerNode: group.processes_per_node,
    cores: group.nodes ? undefined : (group.cores_per_process ?? 1),
    share: group.nodes,
    ...devicesOf(group, refuse),
    veMode: group.ve_mode,
    hostCoresPerDevice: group.host_cores_per_device,
    isMpi: group.workload ? processes > 1 : group.process_type === 'MPI' || group.ve_mode === 'native',
    isOpenMp: group.thread_type === 'OpenMP',
    memoryMiB: group.mem_per_process || undefined,
    nodeMemoryMiB: group.mem_per_node || undefined,
    scratchMiB: group.lfs_per_process || undefined,
    partition: group.partition,
    constraint: group.constraint,
    nodelist: group.nodelist,
    exclude: group.exclude,
    exclusive: group.exclusive ?? false,
    sbatch: group.sbatch ?? [],
  };
}

function checkJob(job: Job): void {
  const ranks = job.groups.reduce((sum, group) => sum + group.processes, 0);
  if (ranks > MAX_PROCESSES) {
    const limit = formatCount(MAX_PROCESSES, 'rank');
    throw new JobError(`The job has ${formatCount(ranks, 'rank')}; the limit is ${limit}.`, ['groups']);
  }
  if (sweepSize(job) > MAX_SWEEP) {
    const points = formatCount(sweepSize(job), 'point');
    throw new JobError(`The sweep has ${points}; the limit is ${MAX_SWEEP}. Split it into several jobs.`, ['sweep']);
  }
  if (sweepSize(job) > 1 && ownArray(job) !== undefined) {
    throw new JobError('A sweep numbers its own array. Remove --array from "sbatch", or the sweep.', ['sweep']);
  }
  const [workload, second] = job.groups.filter((group) => group.workload);
  if (!workload) return;
  const at = (group: Group): (string | number)[] => ['groups', job.groups.indexOf(group), 'workload'];
  if (second) throw new JobError('A job has one built-in workload. Give this one a job of its own.', at(second));
  if (workload.isMpi && job.groups.some((group) => group !== workload && group.isMpi)) {
    throw new JobError('A workload of several processes needs MPI_COMM_WORLD to itself. Split the job.', at(workload));
  }
}

/** RADICAL-Pilot writes a staged file as "source > target", and the client's folder as "client:///". */
function stagedSource(directive: string): string {
  return directive
    .split(' > ')[0]
    .replace(/^client:\/\/\//, '')
    .trim();
}

export function normaliseJob(file: JobFile, defaultName: string): Job {
  const job: Job = {
    name: file.name ?? defaultName,
    groups: file.groups.map(normaliseGroup),
    timeSeconds: file.time,
    account: file.account,
    qos: file.qos,
    stage: [...(file.stage ?? []), ...file.groups.flatMap((group) => group.input_staging ?? []).map(stagedSource)],
    dependencies: file.dependencies ?? [],
    sweep: file.sweep ?? {},
    sweepLimit: file.sweep_limit,
    launcher: file.launcher,
    allocation: file.allocation,
    mpiPlugin: file.mpi_plugin,
    oversubscribe: file.oversubscribe,
    sbatch: file.sbatch ?? [],
    setup: file.setup ?? [],
    script: file.script,
  };
  checkJob(job);
  return job;
}

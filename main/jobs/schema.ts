import { z } from 'zod';
import { LAUNCHERS } from '../cluster/model';
import { workloadSettings } from '../workloads/settings';
import { choice, count, line, memory, oneOrMore, ratio, text, time, variables } from './fields';
import { ALLOCATIONS, GPU_TYPES } from './job';
import { pilotKeys, processType, threadType } from './pilot';

const MAX_GROUPS = 128;

const sbatchOptions = oneOrMore(
  line.refine((option) => /^--?[A-Za-z]/.test(option), 'Write one option an item, such as "--mail-type=END".'),
);

const dependency = line
  .transform((value) => (/^\d/.test(value) ? `afterok:${value}` : value))
  .refine(
    (value) => /^(singleton|after(any|ok|notok|corr|burstbuffer)?(:\d+(_\d+)?(\+\d+)?)+)$/.test(value),
    'Give a job id, "singleton", or a condition such as "afterok:123" or "afterany:123".',
  );

export const groupKeys = {
  name: line.describe('A label for the group.'),
  executable: text.describe('The program. A relative path is staged; a bare name is looked up on PATH.'),
  workload: workloadSettings.describe('A built-in workload, in place of an executable.'),
  arguments: z.array(text, { error: 'Give a list, such as [--case, north sea].' }).describe('Passed on unchanged.'),
  environment: variables(text).describe('Variables for each rank. Values are not expanded.'),
  modules: oneOrMore(line).describe('Environment modules that each rank loads.'),
  pre_exec: oneOrMore(text).describe('Shell lines that each rank runs before its program.'),
  post_exec: oneOrMore(text).describe('Shell lines that each rank runs after its program has succeeded.'),
  processes: count().describe('The number of ranks.'),
  processes_per_node: count().describe('The most ranks of this group on one node.'),
  cores_per_process: count().describe('Physical cores for each rank, and its OMP_NUM_THREADS.'),
  nodes: ratio.describe('The share of a node for each rank, such as 0.5 or "1/3", in place of cores.'),
  gpus_per_process: ratio.describe('Devices for each rank. With "1/4", four ranks share one.'),
  process_type: processType.describe('MPI groups form one MPI_COMM_WORLD, in the order written.'),
  thread_type: threadType.describe('OpenMP also binds threads to the cores of their rank.'),
  gpu_type: choice([...GPU_TYPES, '']).describe('The kind of device. VE is an NEC Vector Engine.'),
  gres_type: line.describe('The model of device, as gres.conf names it, such as a100 or ve1.'),
  ve_mode: choice(['native', 'offload']).describe('Whether ranks run on the VE (the default for MPI) or on the host.'),
  host_cores_per_device: count().describe('Host cores for each VE that runs native ranks.'),
  mem_per_process: memory.describe('Host memory for each rank, such as 4G. A plain number is MiB.'),
  mem_per_node: memory.describe("Host memory for the group's ranks on each node, in place of mem_per_process."),
  lfs_per_process: memory.describe('Local scratch space for each rank.'),
  partition: line.describe('The Slurm partition. By default, the first that fits.'),
  constraint: line.describe('Node features, such as "ib&(skylake|icelake)".'),
  nodelist: line.describe('Use only these nodes, such as "gpu[01-02]".'),
  exclude: line.describe('Never use these nodes.'),
  exclusive: z.boolean().describe('Keep other jobs off the nodes.'),
  sbatch: sbatchOptions.describe("Further #SBATCH options for this group's component."),
};

export const jobKeys = {
  name: line.describe("The job's name. By default, the file's."),
  time: time.describe('The time limit, such as "00:30:00".'),
  account: line.describe('The account to charge.'),
  qos: line.describe('The quality of service.'),
  stage: oneOrMore(line).describe('Files and folders that the job reads, relative to the job file.'),
  dependencies: oneOrMore(dependency).describe('Jobs to wait for, such as 123 or "afterany:123".'),
  sweep: variables(z.array(text).min(1, 'Give at least one value.')).describe(
    'Values by parameter. The job runs for each combination; {{name}} stands for the value.',
  ),
  sweep_limit: count().describe('The most points of the sweep that run at once.'),
  launcher: choice(LAUNCHERS).describe('What starts the ranks. By default it follows from the cluster and devices.'),
  allocation: choice(ALLOCATIONS).describe('A component per group, steps on distinct nodes, or shared nodes.'),
  mpi_plugin: line.describe("The value of srun's --mpi, such as pmix or pmi2."),
  oversubscribe: z.boolean().describe('Without Slurm, let ranks share cores when there are too few.'),
  sbatch: sbatchOptions.describe('Further #SBATCH options.'),
  setup: oneOrMore(text).describe('Shell lines that the batch script runs first.'),
  script: text.describe('Shell text to run in the allocation, in place of the generated launch.'),
};

export const groupSchema = z.strictObject({ ...groupKeys, ...pilotKeys }).partial();

export const jobSchema = z
  .strictObject({ $schema: z.string(), ...jobKeys })
  .partial()
  .extend({
    groups: z
      .array(groupSchema, { error: 'Give a list of groups, each with an executable or a workload.' })
      .min(1, 'Give at least one group.')
      .max(MAX_GROUPS, `A job may have at most ${MAX_GROUPS} groups.`)
      .describe('Sets of like processes.'),
  })
  .meta({ title: 'Slipway job' });

export type GroupFile = z.output<typeof groupSchema>;
export type JobFile = z.output<typeof jobSchema>;

export function jobJsonSchema(): object {
  return z.toJSONSchema(jobSchema, { io: 'input', unrepresentable: 'any' });
}

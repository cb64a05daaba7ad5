import { coreCount, type Cluster, type ClusterNode, type Launcher } from '../cluster/model';
import { UserError } from '../support/errors';
import type { Group, Job } from './job';
import { JobError } from './job-error';
import { componentOf, needsOwnMemory, segmentsOf, slotsOfFit } from './placement/assemble';
import { choose } from './placement/choose';
import { checkSelection } from './placement/explain';
import { notesOf } from './placement/notes';
import { poolsFor, poolsOf } from './placement/pools';
import type { Plan, Site } from './plan';
import { shareOf } from './ratio';
import { sweepSize } from './sweep';

/** Where a job may run. */
export interface Place {
  cluster: Cluster;
  scheduler: Site['scheduler'];
}

export interface PlaceOptions {
  /** Takes precedence over the job's own. */
  launcher?: Launcher;
  /** "none" for this machine or a workstation, where the script is plain bash. */
  scheduler?: Site['scheduler'];
}

/** NEC MPI has no srun support, so under srun the ranks stay on the host and offload. */
function isNative(group: Group, index: number, launcher: Launcher | undefined): boolean {
  if (group.gpuType !== 'VE') return false;
  if (group.veMode === 'native' && launcher === 'srun') {
    const message = `srun cannot start the native VE ranks of "${group.name}". Use mpirun or smpirun.`;
    throw new JobError(message, ['groups', index, 've_mode']);
  }
  return group.veMode ? group.veMode === 'native' : group.isMpi && launcher !== 'srun';
}

/** These mean nothing without Slurm. */
const NO_SELECTION = {
  partition: undefined,
  constraint: undefined,
  nodelist: undefined,
  exclude: undefined,
  gresType: undefined,
};

function forOneMachine(group: Group, job: Job, [machine]: ClusterNode[]): Group {
  const plain = { ...group, ...NO_SELECTION };
  const isUnderOneCore = group.share && group.gpus !== 'share' && shareOf(group.share, coreCount(machine)) === 0;
  return job.oversubscribe && isUnderOneCore ? { ...plain, share: undefined, cores: 1 } : plain;
}

/** Built-in workloads give the same answers on shared cores, so a job for a cluster can be tried on a laptop. */
function withoutSlurm(job: Job, [machine]: ClusterNode[]): Job {
  const ranks = job.groups.reduce((sum, group) => sum + group.processes, 0);
  const mayShare = job.groups.every((group) => group.workload) && ranks > coreCount(machine);
  return { ...job, oversubscribe: job.oversubscribe ?? mayShare };
}

/** Slurm hides the GPUs that a job does not ask for, and those that a workload does ask for are NVIDIA's. */
function withWorkloadDevices(group: Group): Group {
  const device = group.workloadPoints?.some((point) => point.device === 'cuda') ? 'cuda' : group.workload?.device;
  if (device !== 'cuda' && !(device === 'auto' && group.gpus)) return group;
  return { ...group, gpus: group.gpus ?? { numerator: 1, denominator: 1 }, gpuType: group.gpuType ?? 'CUDA' };
}

export const forSlurm = (job: Job): Job => ({ ...job, groups: job.groups.map(withWorkloadDevices) });

function defaultLauncher(cluster: Cluster, hasNativeRanks: boolean, nodes: number): Launcher {
  const { launcher } = cluster.site;
  if (hasNativeRanks) return nodes > 1 || launcher === 'smpirun' ? 'smpirun' : 'mpirun';
  return launcher === 'mpirun' ? 'mpirun' : 'srun';
}

function siteOf({ name, release, scheduling }: Cluster, scheduler: Site['scheduler']): Site {
  const { selectType, mpiDefault, taskPlugins } = scheduling;
  const [hasGpuOptions, bindsTasks] = [selectType === 'cons_tres', taskPlugins.includes('affinity')];
  return { name, scheduler, release, hasGpuOptions, mpiDefault, bindsTasks };
}

/** Gives every rank a node, cores and devices. Throws a JobError that says why when the job can never run. */
export function placeJob(asWritten: Job, cluster: Cluster, { launcher, scheduler = 'slurm' }: PlaceOptions = {}): Plan {
  const hasSlurm = scheduler === 'slurm';
  const job = hasSlurm ? forSlurm(asWritten) : withoutSlurm(asWritten, cluster.nodes);
  const asked = hasSlurm ? (launcher ?? job.launcher) : 'mpirun';
  const pools = poolsOf(cluster);
  if (poolsFor({}, pools).length === 0) {
    throw new UserError(`${cluster.name} has no partition that is up and has a usable node. Check its slurm.conf.`);
  }
  // Slurm refuses any --tmp for nodes without TmpDisk, and most sites set none.
  const countsScratch = cluster.nodes.some((node) => node.scratchMiB > 0);
  const members = job.groups.map((written, index) => {
    const counted = countsScratch ? written : { ...written, scratchMiB: undefined };
    const group = hasSlurm ? counted : forOneMachine(counted, job, cluster.nodes);
    checkSelection(group, index, cluster, pools);
    return { index, group, ranks: group.processes, native: isNative(group, index, asked) };
  });
  const hasNativeRanks = members.some((member) => member.native);
  const usesNecMpi = hasNativeRanks || asked === 'smpirun';
  const needsOneAllocation = (asked ?? defaultLauncher(cluster, hasNativeRanks, Infinity)) === 'mpirun';
  const { allocation, fits, steering, notes } = choose({ job, cluster, members, pools, hasSlurm, needsOneAllocation });

  const nodes = fits.reduce((sum, fit) => sum + fit.layout.nodes, 0);
  if (hasNativeRanks && asked === 'mpirun' && nodes > 1) {
    const message = `The job needs ${nodes} nodes, and NEC's mpirun would reach them by ssh, outside Slurm's control.`;
    const remedy = { label: 'Use smpirun', path: ['launcher'], value: 'smpirun' };
    throw new JobError(`${message} Use the smpirun launcher.`, ['launcher'], [remedy]);
  }

  const slots = fits.map((fit) => slotsOfFit(fit, !hasSlurm));
  const segments = fits.flatMap((fit, index) => segmentsOf(fit, index, slots[index], allocation === 'shared'));
  segments.reduce((rank, segment) => (segment.firstRank = rank) + segment.ranks, 0);
  // --mem carries over to later components, so either all state their memory or none does.
  const statesMemory = fits.some((fit) => needsOwnMemory(fit, cluster.scheduling));
  const plan: Plan = {
    job,
    site: siteOf(cluster, scheduler),
    launcher: asked ?? defaultLauncher(cluster, hasNativeRanks, nodes),
    allocation,
    usesNecMpi,
    array: hasSlurm && fits.length === 1 && sweepSize(job) > 1,
    components: fits.map((fit, index) => ({
      ...componentOf(fit, slots[index], { oneTaskPerNode: usesNecMpi, statesMemory }),
      steering: steering?.[index],
    })),
    segments,
    notes,
  };
  return { ...plan, notes: [...notes, ...notesOf(plan, fits, cluster)] };
}

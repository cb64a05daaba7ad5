import { machineCluster } from '../cluster/machine';
import type { Group, Job } from './job';
import { JobError } from './job-error';
import { forSlurm } from './place';
import type { Component, NodeSlots, Plan, Segment, Site } from './plan';
import { formatMemory } from './quantities';
import { shareOf, sharesInOne } from './ratio';
import { sweepSize } from './sweep';

/** What is assumed of a cluster that is not known. A script for this release also runs on later ones. */
const ANY_SITE: Site = {
  name: 'any cluster',
  scheduler: 'slurm',
  release: '21.08',
  hasGpuOptions: true,
  mpiDefault: 'none',
  bindsTasks: false,
};

function refuseUnknowable(job: Job, group: Group, index: number): void {
  const { share, gpus, gpuType, gresType, veMode, isMpi, processes, processesPerNode, nodeMemoryMiB } = group;
  const refuse = (key: string, what: string, alternative = ''): never => {
    const message = `${what} depends on the cluster's nodes. Give --cluster DIR or --on HOST${alternative}.`;
    throw new JobError(message, ['groups', index, key]);
  };
  if (share) refuse('nodes', 'A share of a node', ', or cores_per_process');
  if (gpuType === 'VE' && (veMode ?? (isMpi ? 'native' : 'offload')) === 'native')
    refuse('gpu_type', 'A native VE job');
  if (gpuType === 'VE' && !gresType) refuse('gpu_type', 'The model of VE', ', or gres_type');
  if (typeof gpus === 'object' && gpus.denominator > 1 && processes > 1 && !processesPerNode) {
    refuse('gpus_per_process', 'Sharing devices', ', or processes_per_node');
  }
  // --mem carries over to later components.
  if (nodeMemoryMiB && job.groups.slice(index).some((later) => !later.nodeMemoryMiB)) {
    refuse('mem_per_node', "The later groups' memory", ', or mem_per_node for those too');
  }
}

function slotsOf({ gpus }: Group, ranks: number): NodeSlots {
  const [each, sharers] = typeof gpus === 'object' ? [shareOf(gpus, 1) || 1, sharesInOne(gpus) || 1] : [0, 1];
  return Array.from({ length: ranks }, (_, rank) => {
    const devices = Array.from({ length: each }, (_, at) => Math.floor(rank / sharers) * each + at);
    return { cores: [], corePositions: [], devices, devicePositions: devices, hcas: [] };
  });
}

/** Options that a placement would have put in terms of nodes. */
function withOwnOptions(group: Group): Group {
  const { memoryMiB, cores, nodelist } = group;
  const memory = memoryMiB ? [`--mem-per-cpu=${formatMemory(Math.ceil(memoryMiB / cores!))}`] : [];
  return { ...group, sbatch: [...memory, ...(nodelist ? [`--nodelist=${nodelist}`] : []), ...group.sbatch] };
}

/** A plan for an srun script when no cluster is given. Unless a group says how many ranks a node takes, Slurm does. */
export function planForAnyCluster(asWritten: Job): Plan {
  const job = forSlurm(asWritten);
  if ((job.launcher ?? 'srun') !== 'srun' || (job.allocation ?? 'hetjob') !== 'hetjob') {
    const message = "Only srun with a component for each group can do without the cluster's nodes.";
    throw new JobError(`${message} Give --cluster DIR or --on HOST.`, [job.allocation ? 'allocation' : 'launcher']);
  }
  const shape = { sockets: 1, coresPerSocket: 1, threadsPerCore: 1, memoryMiB: 1 };
  const [anyNode] = machineCluster({ name: 'node', ...shape, gpus: [] }).nodes;
  const segments: Segment[] = [];
  const components = job.groups.map((group, index): Component => {
    refuseUnknowable(job, group, index);
    const { processes: ranks, processesPerNode, partition, gresType } = group;
    const count = Math.ceil(ranks / (processesPerNode ?? 1));
    const slots = slotsOf(group, Math.ceil(ranks / count));
    const firstRank = segments.reduce((sum, segment) => sum + segment.ranks, 0);
    const [nodes, threads] = [new Array<NodeSlots>(count).fill(slots), group.cores!];
    segments.push({
      group: index,
      component: index,
      firstRank,
      ranks,
      firstNode: 0,
      nodes,
      threads,
      onVectorEngine: false,
    });
    return {
      nodes: new Array(count).fill(anyNode),
      partition,
      groups: [index],
      gresType,
      memoryMiB: group.nodeMemoryMiB,
      scratchMiB: slots.length * (group.scratchMiB ?? 0),
      tasks: slots.length,
      coresPerTask: threads,
      devices: new Set(slots.flatMap((slot) => slot.devices)).size,
      isPerTask: ranks > 1 && !processesPerNode,
    };
  });
  return {
    job: { ...job, groups: job.groups.map(withOwnOptions) },
    site: ANY_SITE,
    launcher: 'srun',
    allocation: 'hetjob',
    usesNecMpi: false,
    array: components.length === 1 && sweepSize(job) > 1,
    components,
    segments,
    notes: [],
  };
}

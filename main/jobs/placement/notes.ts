import { coreCount, type Cluster } from '../../cluster/model';
import { didYouMean } from '../../support/suggest';
import { formatCount } from '../../support/units';
import type { Group, Job } from '../job';
import type { Component, Note, Plan, Segment } from '../plan';
import { sharesInOne } from '../ratio';
import { PLACEHOLDER, sweepSize } from '../sweep';
import { coresForMemory } from './demand';
import type { Fit } from './fit';
import { usageOf } from '../usage';

type Say = (severity: Note['severity'], message: string, key?: string) => void;

const RESOURCE_OPTION = /^(--(nodes|ntasks|cpus-|gpus|gres=gpu|mem|overcommit|exclu|hint|threads-)|-[NncGOx])/;

const coresOfVe = (type = ''): number => (type.startsWith('ve3') ? 16 : 8);

function noteWaste(plan: Plan, index: number, fit: Fit, cluster: Cluster, say: Say): void {
  const component = plan.components[index];
  const { kind } = fit.places[0].offer;
  const { group } = fit.members[0];
  const usage = usageOf(plan, index);
  const perNode = component.tasks * component.coresPerTask;
  const unused = (cores: number, devices: number): string =>
    [cores > 0 && formatCount(cores, 'core'), devices > 0 && formatCount(devices, 'device')]
      .filter(Boolean)
      .join(' and ');

  const spare = unused(perNode * usage.nodes - usage.cores, component.devices * usage.nodes - usage.devices);
  if (spare && fit.members.length === 1) {
    const even = fit.layout.counts[0][0] * usage.nodes;
    const cause = `${fit.members[0].ranks} ranks do not divide over ${usage.nodes} nodes; ${even} would`;
    say('warning', `${spare} reserved but unused: ${cause}.`, 'processes');
  } else if (spare) {
    say('warning', `${spare} reserved but unused, because every node is asked for what the fullest needs.`);
  }
  const takesWhole =
    cluster.scheduling.allocates === 'node' ||
    kind.partition.overSubscribe === 'EXCLUSIVE' ||
    fit.members.some((member) => member.group.exclusive);
  const idle = unused(usage.totalCores - usage.cores, usage.totalDevices - usage.devices);
  if (takesWhole && idle) say('warning', `Whole nodes are allocated here, which leaves ${idle} idle.`);
  const fillsNode = group.share && fit.members.length === 1 && fit.layout.counts[0][0] === sharesInOne(group.share);
  if (!takesWhole && fillsNode && perNode < kind.cores) {
    const cores = `${formatCount(kind.cores - perNode, 'core')} of ${kind.cores}`;
    say('info', `The share does not divide the node, which leaves ${cores} idle on each.`, 'nodes');
  }
  if (!takesWhole && perNode === coreCount(component.nodes[0]) && usage.totalDevices > usage.devices) {
    const devices = formatCount(usage.totalDevices - usage.devices, 'device');
    say('info', `Every core of the nodes is taken, so no other job can use the ${devices} left on them.`);
  }
  const charged = coresForMemory(kind, component.memoryMiB ?? 0);
  if (charged > perNode) {
    const message = `Under MaxMemPerCPU, this memory takes ${charged} CPUs a node for ${perNode} used.`;
    say('warning', message, 'mem_per_process');
  }
}

function noteRequest({ gresBinding, steering }: Component, say: Say): void {
  if (gresBinding === 'disable') say('info', 'Not every core can be near the devices, so Slurm may pick any cores.');
  if (steering)
    say('info', 'Kept off the nodes that a later group needs; otherwise backfill might never start the job.');
}

/** Where Slurm is asked for something other than what a group says, or than what is drawn. */
function noteDepartures({ job, site, components, allocation }: Plan, segment: Segment, say: Say): void {
  const { processes, processesPerNode, scratchMiB, sbatch } = job.groups[segment.group];
  const { nodes } = segment;
  const asDrawn = [`--nodes=${nodes.length}`, `--ntasks=${processes}`];
  const unseen = [...(segment.group === 0 ? job.sbatch : []), ...sbatch].filter(
    (option) => RESOURCE_OPTION.test(option) && !asDrawn.includes(option),
  );
  if (unseen.length > 0) {
    say('warning', `The placement does not allow for ${unseen.join(' ')}, so Slurm may differ from it.`, 'sbatch');
  }
  const fewest = Math.ceil(processes / (processesPerNode ?? 1));
  if (allocation !== 'shared' && nodes.length > fewest) {
    const taken = `With ${formatCount(nodes[0].length, 'rank')} on a node it takes ${nodes.length} nodes`;
    say('warning', `${taken}, not ${fewest}. A rank's cores are physical cores.`, 'processes_per_node');
  }
  if (scratchMiB && components[segment.component].scratchMiB === 0) {
    say('warning', `No node of ${site.name} has TmpDisk, so local space is not asked for.`, 'lfs_per_process');
  }
}

/** What is allowed, but is more often a slip. */
function noteSlips(job: Job, group: Group, cores: number, say: Say): void {
  const parameters = Object.keys(job.sweep);
  const texts = [group.executable, ...group.arguments, ...Object.values(group.environment), group.workloadTemplate];
  const stray = [...texts.join(' ').matchAll(PLACEHOLDER)].find(([, name]) => !parameters.includes(name));
  if (stray && parameters.length > 0) {
    say('warning', `${stray[0]} is not in the sweep, so it is passed as text.${didYouMean(stray[1], parameters)}`);
  }
  const extended = Object.entries(group.environment).find(([name, value]) =>
    value.replace('${', '$').includes(`$${name}`),
  );
  if (extended) say('warning', `$${extended[0]} is not expanded. To add to it, export it in pre_exec.`, 'environment');
  if (group.executable?.includes(' -')) {
    say('warning', 'The whole executable is one file name. Put its options under "arguments".', 'executable');
  }
  const threads = Number(group.workload?.threads ?? 0);
  if (threads > cores && !job.oversubscribe) {
    say('warning', `${threads} threads share ${formatCount(cores, 'core')}. Raise cores_per_process.`, 'workload');
  }
}

/** What is wasted, and what the user might not expect. */
export function notesOf(plan: Plan, fits: Fit[], cluster: Cluster): Note[] {
  const notes: Note[] = [];
  const { job } = plan;
  const about =
    (groups: number[]): Say =>
    (severity, message, key) => {
      const names = groups.map((index) => job.groups[index].name).join(', ');
      notes.push({ severity, message: `${names}: ${message}`, path: ['groups', groups[0], ...(key ? [key] : [])] });
    };
  if (plan.site.scheduler === 'slurm') {
    plan.components.forEach((component, index) => {
      noteWaste(plan, index, fits[index], cluster, about(component.groups));
      noteRequest(component, about(component.groups));
    });
  }
  job.groups.forEach((group, index) => {
    const say = about([index]);
    const segments = plan.segments.filter((segment) => segment.group === index);
    const parts = new Set(segments.map((segment) => segment.component)).size;
    if (parts > 1) say('info', `No one kind of node holds the group, so it is split into ${parts} components.`);
    if (!group.executable && !group.workload && job.script === undefined) {
      say('warning', 'There is nothing to run yet. Give an executable or a workload.');
    }
    if (plan.site.scheduler === 'slurm') noteDepartures(plan, segments[0], say);
    noteSlips(job, group, segments[0].threads, say);
    if (!group.isMpi && plan.usesNecMpi) {
      say('warning', 'NEC MPI starts every group as part of its world, so this program must use MPI too.');
    } else if (!group.isMpi && job.groups.some((other) => other.isMpi)) {
      say('info', 'Not an MPI group, so it starts beside MPI_COMM_WORLD.');
    }
    const [{ onVectorEngine, nodes, threads, component }] = segments as [Segment];
    const onFirstCard = nodes[0].filter((slot) => slot.devices[0] === nodes[0][0].devices[0]).length * threads;
    const cores = coresOfVe(plan.components[component].gresType);
    if (onVectorEngine && onFirstCard > cores) {
      say('warning', `${onFirstCard} threads share a VE that usually has ${cores} cores.`, 'gpus_per_process');
    }
  });
  if (usageOf(plan).isCrowded) {
    const message = 'The ranks want more cores than there are, so they take turns and run slower.';
    notes.push({ severity: 'warning', message, path: ['oversubscribe'] });
  }
  if (sweepSize(job) > 1 && !plan.array) {
    const cause = plan.site.scheduler === 'slurm' ? 'A heterogeneous job cannot be an array' : 'Without Slurm';
    const message = `${cause}: the ${sweepSize(job)} points of the sweep run one after another.`;
    notes.push({ severity: 'info', message, path: ['sweep'] });
  }
  return notes;
}

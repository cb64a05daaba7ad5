import { HostlistError, expandHostlist } from '../../cluster/hostlist';
import type { Cluster, Device } from '../../cluster/model';
import { didYouMean } from '../../support/suggest';
import { formatBytes, formatCount } from '../../support/units';
import type { Group } from '../job';
import { JobError, type Remedy } from '../job-error';
import { formatMemory, formatTime } from '../quantities';
import { formatRatio } from '../ratio';
import { satisfies } from './constraint';
import { largestPassing, loadOf, threadsOf, type Member, type Offer } from './demand';
import { fitMember, offersIn, type Search } from './fit';
import { poolsFor, type Pool } from './pools';

const mebibytes = (count: number): string => formatBytes(count * 1024 ** 2);
const listOf = (names: Iterable<string>): string => [...new Set(names)].slice(0, 12).join(', ') || 'none';
const largest = (values: number[]): number => values.reduce((a, b) => Math.max(a, b), 0);

/** Refuses a partition, constraint or node list that leaves the group no node. */
export function checkSelection(group: Group, index: number, cluster: Cluster, pools: Pool[]): void {
  const refuse = (key: 'partition' | 'constraint' | 'nodelist' | 'exclude', message: string): never => {
    const path = ['groups', index, key];
    throw new JobError(message, path, [{ label: `Remove the ${key}`, path }]);
  };
  const { partition, constraint } = group;
  if (partition !== undefined && poolsFor({ partition }, pools).length === 0) {
    const names = poolsFor({}, pools).map((pool) => pool.partition.name);
    const exists = cluster.partitions.some(({ name }) => name === partition);
    const fault = exists ? `is not up or has no usable node` : `is not in ${cluster.name}`;
    refuse(
      'partition',
      `Partition "${partition}" ${fault}. Choose from: ${listOf(names)}.${didYouMean(partition, names)}`,
    );
  }
  if (constraint !== undefined && satisfies(constraint, []) === undefined) {
    refuse('constraint', `The constraint "${constraint}" is malformed. Join features with & and |.`);
  }
  if (constraint !== undefined && poolsFor({ partition, constraint }, pools).length === 0) {
    const features = poolsFor({ partition }, pools).flatMap(({ kinds }) => kinds.flatMap((k) => k.nodes[0].features));
    const hint = `The features there are: ${listOf(features)}.${didYouMean(constraint, features)}`;
    refuse('constraint', `No node of ${partition ?? cluster.name} satisfies "${constraint}". ${hint}`);
  }
  for (const key of ['nodelist', 'exclude'] as const) {
    const hostlist = group[key];
    if (hostlist === undefined) continue;
    try {
      const known = new Set(cluster.nodes.map(({ name }) => name));
      const unknown = expandHostlist(hostlist).find((name) => !known.has(name));
      // Only the nodes that were drawn are asked for, but all the excluded ones are named to Slurm.
      if (unknown && key === 'exclude')
        refuse(key, `${cluster.name} has no node "${unknown}". Remove it from the list.`);
    } catch (error) {
      if (!(error instanceof HostlistError)) throw error;
      refuse(key, error.message);
    }
  }
  const { nodelist, exclude } = group;
  if (nodelist !== undefined && poolsFor({ ...group, exclude: undefined }, pools).length === 0) {
    refuse('nodelist', `None of "${nodelist}" is a usable node for this group.`);
  }
  if (exclude !== undefined && poolsFor(group, pools).length === 0) {
    refuse('exclude', `Without "${exclude}", no node is left for this group.`);
  }
}

/** The pools whose partitions allow the time. */
export function poolsAllowing(seconds: number | undefined, groups: Group[], pools: Pool[]): Pool[] {
  const limitOf = (pool: Pool): number => (pool.partition.maxTimeMinutes ?? Infinity) * 60;
  const allowed = pools.filter((pool) => (seconds ?? 0) <= limitOf(pool));
  const barred = groups.find((group) => poolsFor(group, allowed).length === 0);
  if (barred) throw timeError(seconds!, largest(poolsFor(barred, pools).map(limitOf)));
  return allowed;
}

export function timeError(seconds: number, limit: number): JobError {
  const message = `The job needs ${formatTime(seconds)}, but the partitions that suit it allow ${formatTime(limit)}.`;
  const remedy = { label: `Ask for ${formatTime(limit)}`, path: ['time'], value: formatTime(limit) };
  return new JobError(`${message} Ask for less time.`, ['time'], [remedy]);
}

function describeDevice({ kind, type }: Device): string {
  return `${kind === 've' ? 'VE' : 'GPU'}${type ? ` ${type}` : ''}`;
}

type Cause = [key: string, message: string, value?: Remedy['value']];

/** Why not even one rank fits, if that is so. */
function rankCause(member: Member, pools: Pool[], offers: Offer[]): Cause | undefined {
  const { group } = member;
  if (offers.length === 0) {
    const devices = pools.flatMap(({ kinds }) => kinds.flatMap((kind) => kind.nodes[0].devices));
    const present = listOf(devices.filter((device) => device.name === 'gpu').map(describeDevice));
    const wanted = [group.gpuType ?? 'GPU', group.gresType].filter(Boolean).join(' ');
    const key = group.gresType ? 'gres_type' : 'gpus_per_process';
    return [
      key,
      present === 'none'
        ? `it needs a ${wanted} device, and there is none. Place it on a cluster or host that has one`
        : `it needs a ${wanted} device, and the devices there are: ${present}. Ask for those or run elsewhere`,
    ];
  }
  const cores = largest(offers.map((offer) => offer.kind.cores));
  if (group.share && offers.every((offer) => threadsOf(group, offer.kind) === 0)) {
    const share = formatRatio(group.share);
    return [
      'nodes',
      `${share} of ${formatCount(cores, 'core')} is under one core. The least is 1/${cores}`,
      `1/${cores}`,
    ];
  }
  const rank = loadOf(member, offers[0], 1);
  if (!group.share && rank.cores > cores && !offers[0].oversubscribed) {
    const message = `a rank needs ${rank.cores} cores, and the largest node has ${cores}. Ask for at most ${cores}`;
    return [member.native && group.hostCoresPerDevice ? 'host_cores_per_device' : 'cores_per_process', message, cores];
  }
  const devices = largest(offers.map((offer) => offer.devices.length));
  if (rank.devices > devices) {
    const message = `a rank needs ${rank.devices} devices, and no node has more than ${devices}. Ask for at most that`;
    return ['gpus_per_process', message, devices];
  }
  const scratch = largest(offers.map(({ kind }) => kind.nodes[0].scratchMiB));
  if (rank.scratchMiB > scratch) {
    const message = `a rank needs ${mebibytes(rank.scratchMiB)} of local disk, and no node's TmpDisk is over`;
    return ['lfs_per_process', `${message} ${mebibytes(scratch)}. Ask for at most that`, formatMemory(scratch)];
  }
  const usable = ({ kind }: Offer): number =>
    Math.min(kind.memoryMiB, kind.cores * (kind.partition.memory.maxPerCpuMiB || Infinity));
  const memory = largest(offers.map(usable));
  if (rank.memoryMiB <= memory) return undefined;
  const message = `a rank needs ${mebibytes(rank.memoryMiB)}, and no node gives more than ${mebibytes(memory)}`;
  const key = group.nodeMemoryMiB ? 'mem_per_node' : 'mem_per_process';
  return memory > 1
    ? [key, `${message}. Ask for at most that`, formatMemory(memory)]
    : [key, `${message}, because RealMemory is not set. Set it, or ask for no memory`];
}

function sizeCause(member: Member, search: Search, pools: Pool[]): Cause {
  const { group } = member;
  const most = largestPassing(member.ranks - 1, (ranks) => fitMember({ ...member, ranks }, search) !== undefined);
  const limits = pools.flatMap(({ partition: { name, minNodes = 1, maxNodes } }) => [
    ...(maxNodes === undefined ? [] : [` (${name} has MaxNodes=${maxNodes})`]),
    ...(minNodes > 1 ? [` (${name} has MinNodes=${minNodes})`] : []),
  ]);
  const needs = [
    group.share ? `${formatRatio(group.share)} of a node` : formatCount(group.cores!, 'core'),
    ...(typeof group.gpus === 'object' ? [`${formatRatio(group.gpus)} ${group.gpuType === 'VE' ? 'VE' : 'GPU'}`] : []),
    ...(group.memoryMiB ? [mebibytes(group.memoryMiB)] : []),
    ...(group.scratchMiB ? [`${mebibytes(group.scratchMiB)} of local disk`] : []),
  ];
  const asked = `it has ${formatCount(member.ranks, 'process', 'processes')} with ${needs.join(', ')} each`;
  return most > 0
    ? ['processes', `${asked}, and at most ${most} fit${limits.join('')}. Use ${most}, or ask for less for each`, most]
    : ['processes', `${asked}, which no set of nodes allows${limits.join('')}. Change their number or size`];
}

/** Why a group cannot fit even alone, and what would. */
export function explainMember(member: Member, search: Search, place: string): JobError {
  const pools = poolsFor(member.group, search.pools);
  const offers = pools.flatMap((pool) => offersIn(pool, [member], search.oversubscribed));
  const [key, cause, value] = rankCause(member, pools, offers) ?? sizeCause(member, search, pools);
  const path = ['groups', member.index, key];
  const remedies = value === undefined ? [] : [{ label: `Set ${key} to ${value}`, path, value }];
  return new JobError(`Group "${member.group.name}" can never fit on ${place}: ${cause}.`, path, remedies);
}

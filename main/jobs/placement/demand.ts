import type { Device } from '../../cluster/model';
import type { Group } from '../job';
import { shareOf, sharesInOne, type Ratio } from '../ratio';
import { suits, type NodeKind } from './pools';

/** Some or all of a group's ranks. */
export interface Member {
  /** The group's position in the job. */
  index: number;
  group: Group;
  ranks: number;
  /** Its ranks run on Vector Engines, and need host cores only for each card. */
  native: boolean;
}

/** A kind of node with the one model of device that a component asks for. */
export interface Offer {
  kind: NodeKind;
  devices: Device[];
  /** Ranks may share cores. */
  oversubscribed: boolean;
}

export interface Load {
  cores: number;
  devices: number;
  memoryMiB: number;
  scratchMiB: number;
}

/** Ranks come in bundles that share devices: `ranks` of them use `devices` devices. */
export interface Bundle {
  ranks: number;
  devices: number;
}

/** Even an oversubscribed machine is not sent thousands of processes by a slip of the hand. */
const MAX_THREADS_ON_CORE = 64;

export const NO_LOAD: Load = { cores: 0, devices: 0, memoryMiB: 0, scratchMiB: 0 };

/** One offer for each model of device that suits all of `members`. */
export function offersOf(kind: NodeKind, members: Member[], oversubscribed: boolean): Offer[] {
  const users = members.filter(({ group }) => group.gpus);
  if (users.length === 0) return [{ kind, devices: [], oversubscribed }];
  const devices = kind.nodes[0].devices.filter((device) => users.every(({ group }) => suits(device, group)));
  const types = new Set(devices.map((device) => device.type));
  return [...types].map((type) => ({ kind, devices: devices.filter((d) => d.type === type), oversubscribed }));
}

export function threadsOf(group: Group, kind: NodeKind): number {
  return group.share ? shareOf(group.share, kind.cores) : group.cores!;
}

export function bundleOf({ gpus, share }: Group, offer: Offer): Bundle {
  if (!gpus) return { ranks: 1, devices: 0 };
  const part: Ratio = gpus === 'share' ? { ...share!, numerator: share!.numerator * offer.devices.length } : gpus;
  const whole = shareOf(part, 1);
  return whole > 0 ? { ranks: 1, devices: whole } : { ranks: sharesInOne(part), devices: 1 };
}

/** What `ranks` of a member take on one node. */
export function loadOf({ group, native }: Member, offer: Offer, ranks: number): Load {
  const bundle = bundleOf(group, offer);
  const devices = Math.ceil(ranks / bundle.ranks) * bundle.devices;
  const threads = threadsOf(group, offer.kind);
  const cores = native ? devices * (group.hostCoresPerDevice ?? threads) : ranks * threads;
  const memoryMiB = ranks && (group.nodeMemoryMiB ?? ranks * (group.memoryMiB ?? 0));
  return { cores, devices, memoryMiB, scratchMiB: ranks * (group.scratchMiB ?? 0) };
}

export function combine(a: Load, b: Load, by: (a: number, b: number) => number): Load {
  return {
    cores: by(a.cores, b.cores),
    devices: by(a.devices, b.devices),
    memoryMiB: by(a.memoryMiB, b.memoryMiB),
    scratchMiB: by(a.scratchMiB, b.scratchMiB),
  };
}

export const plus = (a: Load, b: Load): Load => combine(a, b, (x, y) => x + y);

/** Past MaxMemPerCPU, Slurm adds cores to a job to cover its memory. */
export function coresForMemory(kind: NodeKind, memoryMiB: number): number {
  return Math.ceil(memoryMiB / (kind.partition.memory.maxPerCpuMiB || Infinity));
}

export function holds({ kind, devices, oversubscribed }: Offer, load: Load): boolean {
  const cores = Math.max(load.cores, coresForMemory(kind, load.memoryMiB));
  const capacity = kind.cores * (oversubscribed ? MAX_THREADS_ON_CORE : 1);
  const hasSpace = load.memoryMiB <= kind.memoryMiB && load.scratchMiB <= kind.nodes[0].scratchMiB;
  return cores <= capacity && load.devices <= devices.length && hasSpace;
}

/** The largest number from 0 to `most` that passes, given that all below it pass too. */
export function largestPassing(most: number, passes: (value: number) => boolean): number {
  let least = 0;
  while (least < most) {
    const middle = Math.ceil((least + most) / 2);
    if (passes(middle)) least = middle;
    else most = middle - 1;
  }
  return least;
}

/** How many of a member's ranks fit on a node beside `taken`. */
export function roomFor(member: Member, offer: Offer, taken = NO_LOAD): number {
  const { share, processesPerNode = Infinity } = member.group;
  if (threadsOf(member.group, offer.kind) === 0) return 0;
  const byShare = share && !offer.oversubscribed ? sharesInOne(share) : Infinity;
  const most = Math.min(member.ranks, processesPerNode, byShare);
  return largestPassing(most, (ranks) => holds(offer, plus(taken, loadOf(member, offer, ranks))));
}

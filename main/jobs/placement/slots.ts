import { coreCount, type Device } from '../../cluster/model';
import type { NodeSlots, Slot } from '../plan';
import { bundleOf, loadOf, threadsOf, type Load, type Member, type Offer } from './demand';
import { packingOrder } from './layout';

const ascending = (a: number, b: number): number => a - b;

/** Hands out the cores and devices of one node. */
class NodeStock {
  private readonly usable: number[];
  private cores: Set<number>;
  private devices: Device[];

  constructor(offer: Offer) {
    const node = offer.kind.nodes[0];
    this.usable = [...Array(coreCount(node)).keys()].filter((core) => !node.reservedCores.includes(core));
    this.cores = new Set(this.usable);
    this.devices = offer.devices;
  }

  /** The first devices that still have `cores` free cores near them, else the first. */
  takeDevices(count: number, cores: number): Device[] {
    const isServed = (device: Device): boolean =>
      device.cores.length === 0 || device.cores.filter((core) => this.cores.has(core)).length >= cores;
    const taken = this.devices.toSorted((a, b) => Number(isServed(b)) - Number(isServed(a))).slice(0, count);
    this.devices = this.devices.filter((device) => !taken.includes(device));
    return taken.sort((a, b) => a.index - b.index);
  }

  /** Cores near each of `devices` in turn, while there are any. Only an oversubscribed node runs out. */
  takeCores(count: number, devices: Device[]): number[] {
    const taken = new Set<number>();
    for (let turn = 0; turn < Math.min(count, this.usable.length); turn++) {
      if (this.cores.size === 0) this.cores = new Set(this.usable.filter((core) => !taken.has(core)));
      const near = devices[turn % devices.length]?.cores.find((core) => this.cores.has(core));
      const core = near ?? this.cores.values().next().value!;
      this.cores.delete(core);
      taken.add(core);
    }
    return [...taken].sort(ascending);
  }
}

function slotsOf(member: Member, count: number, offer: Offer, stock: NodeStock): NodeSlots {
  const bundle = bundleOf(member.group, offer);
  const bundles = Math.ceil(count / bundle.ranks);
  const slots: NodeSlots = [];
  for (let index = 0; index < bundles; index++) {
    // NEC MPI spreads ranks evenly over the cards; host ranks fill one device after another.
    const end = member.native ? Math.ceil(((index + 1) * count) / bundles) : (index + 1) * bundle.ranks;
    const ranks = Math.min(end, count) - slots.length;
    const hostCores = loadOf(member, offer, ranks).cores;
    const devices = stock.takeDevices(bundle.devices, hostCores / bundle.devices);
    const nearHcas = [...new Set(devices.flatMap((device) => device.hcas))];
    const hcas = nearHcas.length > 0 ? nearHcas : offer.kind.nodes[0].hostHcas;
    const common = member.native ? stock.takeCores(hostCores, devices) : undefined;
    for (let rank = 0; rank < ranks; rank++) {
      const cores = common ?? stock.takeCores(threadsOf(member.group, offer.kind), devices);
      const ids = devices.map((device) => device.index);
      slots.push({ cores, devices: ids, hcas, corePositions: cores, devicePositions: ids });
    }
  }
  return slots;
}

function positionsAmong(slots: Slot[], key: 'cores' | 'devices'): (slot: Slot) => number[] {
  const held = [...new Set(slots.flatMap((slot) => slot[key]))].sort(ascending);
  const positions = new Map(held.map((id, position) => [id, position]));
  return (slot) => slot[key].map((id) => positions.get(id)!);
}

/** The slots of each member on a node that has `counts` of their ranks. */
export function assignSlots(members: Member[], counts: number[], offer: Offer, holdsWholeNode: boolean): NodeSlots[] {
  const stock = new NodeStock(offer);
  const slots: NodeSlots[] = [];
  for (const index of packingOrder(members, offer)) {
    slots[index] = slotsOf(members[index], counts[index], offer, stock);
  }
  if (holdsWholeNode) return slots;
  const all = slots.flat();
  const [cores, devices] = [positionsAmong(all, 'cores'), positionsAmong(all, 'devices')];
  for (const slot of all) Object.assign(slot, { corePositions: cores(slot), devicePositions: devices(slot) });
  return slots;
}

/** Slurm should keep to the devices' own cores when that is enough, and must be told not to when it is not. */
export function gresBindingFor(slots: Slot[], offer: Offer, load: Load): 'enforce' | 'disable' | undefined {
  const near = new Map(offer.devices.map((device) => [device.index, device.cores]));
  const cores = coreCount(offer.kind.nodes[0]);
  if (offer.devices.every((device) => device.cores.length % cores === 0)) return undefined;
  const isNear = (slot: Slot): boolean =>
    slot.cores.every((core) => slot.devices.some((id) => near.get(id)!.includes(core))) &&
    slot.devices.every((id) => slot.cores.some((core) => near.get(id)!.includes(core)));
  if (!slots.every(isNear)) return 'disable';
  // Slurm enforces by socket, and a node that is given only as CPUs has a socket for each core.
  if (offer.devices.some((device) => device.cores.length > offer.kind.nodes[0].coresPerSocket)) return undefined;
  // Slurm refuses to enforce some requests that need cores of several sockets but only some of the devices.
  const fitsOneSocket = offer.devices.every((device) => device.cores.length >= load.cores);
  return fitsOneSocket || load.devices === offer.devices.length ? 'enforce' : undefined;
}

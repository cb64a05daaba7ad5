import { expandHostlist } from '../../cluster/hostlist';
import { coreCount, type Cluster, type ClusterNode, type Device, type Partition } from '../../cluster/model';
import type { Group } from '../job';
import { satisfies } from './constraint';

/** Nodes of one partition that no job can tell apart. */
export interface NodeKind {
  partition: Partition;
  nodes: ClusterNode[];
  /** What one job may have of each. */
  cores: number;
  memoryMiB: number;
}

/** The nodes of a partition, by kind. */
export interface Pool {
  partition: Partition;
  kinds: NodeKind[];
}

const UNUSABLE_STATE = /^(DOWN|DRAIN|FAIL|FUTURE)/;
const AMD = /^(mi\d|amd|radeon|gfx|instinct)|\/dri\/|\/kfd/i;
const NVIDIA = /nvidia|tesla|[gr]tx|quadro|^(g?[abhlpv]\d{1,3}|t4|k[248]0)(?![\d])/i;

function kindOf(node: ClusterNode, partition: Partition): NodeKind {
  const cpusPerCore = Math.max(1, Math.floor(node.cpus / coreCount(node)));
  const allowed = Math.floor((partition.maxCpusPerNode ?? Infinity) / cpusPerCore);
  return {
    partition,
    nodes: [],
    cores: Math.min(coreCount(node) - node.reservedCores.length, node.cpus, allowed),
    memoryMiB: Math.min(node.memoryMiB - node.reservedMemoryMiB, partition.memory.maxPerNodeMiB || Infinity),
  };
}

/** Every partition that takes jobs, the default first and those that few may use last. */
export function poolsOf(cluster: Cluster): Pool[] {
  const layouts = new Map<Device[], string>();
  const signature = (node: ClusterNode): string => {
    const { devices } = node;
    if (!layouts.has(devices)) {
      layouts.set(devices, JSON.stringify(devices.map(({ name, type, cores, hcas }) => [name, type, cores, hcas])));
    }
    const { cpus, sockets, coresPerSocket, memoryMiB, reservedMemoryMiB, reservedCores, features, hostHcas } = node;
    const shape = [cpus, sockets, coresPerSocket, memoryMiB, reservedMemoryMiB, reservedCores, features, hostHcas];
    return [...shape, node.scratchMiB].join(';') + layouts.get(devices);
  };
  const usable = cluster.nodes.filter((node) => !UNUSABLE_STATE.test(node.state));
  const byName = new Map(usable.map((node) => [node.name, node]));
  return cluster.partitions
    .filter((partition) => partition.state === 'UP')
    .toSorted((a, b) => Number(b.isDefault) - Number(a.isDefault) || Number(a.isRestricted) - Number(b.isRestricted))
    .map((partition) => {
      const kinds = new Map<string, NodeKind>();
      for (const name of partition.nodes) {
        const node = byName.get(name);
        if (!node) continue;
        const key = signature(node);
        if (!kinds.has(key)) kinds.set(key, kindOf(node, partition));
        kinds.get(key)!.nodes.push(node);
      }
      return { partition, kinds: [...kinds.values()] };
    });
}

export function withNodes(pool: Pool, keep: (node: ClusterNode) => boolean): Pool {
  const kinds = pool.kinds.map((kind) => ({ ...kind, nodes: kind.nodes.filter(keep) }));
  return { ...pool, kinds: kinds.filter((kind) => kind.nodes.length > 0) };
}

/** What the group's partition, constraint and lists of nodes leave. */
export function poolsFor(
  group: Pick<Group, 'partition' | 'constraint' | 'nodelist' | 'exclude'>,
  pools: Pool[],
): Pool[] {
  const { constraint } = group;
  const partitions = group.partition?.split(',').map((name) => name.trim());
  const listed = group.nodelist === undefined ? undefined : new Set(expandHostlist(group.nodelist));
  const excluded = group.exclude === undefined ? undefined : new Set(expandHostlist(group.exclude));
  const keep = ({ name }: ClusterNode): boolean => (listed?.has(name) ?? true) && !excluded?.has(name);
  return pools
    .filter((pool) => partitions?.includes(pool.partition.name) ?? true)
    .map((pool) => ({
      ...pool,
      kinds: pool.kinds.filter((kind) => constraint === undefined || satisfies(constraint, kind.nodes[0].features)),
    }))
    .map((pool) => (listed || excluded ? withNodes(pool, keep) : pool))
    .filter((pool) => pool.kinds.length > 0);
}

/** Slurm does not record a GPU's vendor, so only a device that is plainly the other vendor's is ruled out. */
export function suits(device: Device, group: Pick<Group, 'gpuType' | 'gresType'>): boolean {
  if (device.name !== 'gpu' || (group.gresType !== undefined && device.type !== group.gresType)) return false;
  if (group.gpuType === 'VE' || device.kind === 've') return group.gpuType === 'VE' && device.kind === 've';
  const otherVendor = { CUDA: AMD, ROCm: NVIDIA, any: undefined }[group.gpuType ?? 'any'];
  return !otherVendor || ![device.type, device.file].some((label) => otherVendor.test(label ?? ''));
}

export function nodeCount(kinds: NodeKind[]): number {
  return kinds.reduce((sum, kind) => sum + kind.nodes.length, 0);
}

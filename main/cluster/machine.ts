import type { Cluster, ClusterNode, Device } from './model';
import { NEWEST_RELEASE } from './release';
import { idRange } from './syntax/values';

/** A computer without Slurm. */
export interface Machine {
  name: string;
  sockets: number;
  coresPerSocket: number;
  threadsPerCore: number;
  memoryMiB: number;
  gpus: { name: string }[];
}

export type Processors = Pick<Machine, 'sockets' | 'coresPerSocket' | 'threadsPerCore'>;

/** The processors in Linux's /proc/cpuinfo, or those of them that are `allowed`. */
export function parseProcessors(cpuinfo: string, allowed?: number[]): Processors | undefined {
  const field = (block: string, name: string): string | undefined =>
    new RegExp(`^${name}\\s*:\\s*(\\d+)`, 'm').exec(block)?.[1];
  const usable = new Set(allowed);
  const threads = cpuinfo.split('\n\n').flatMap((block) => {
    const id = field(block, 'processor');
    if (id === undefined || (allowed && !usable.has(Number(id)))) return [];
    return { socket: field(block, 'physical id') ?? '0', core: field(block, 'core id') ?? id };
  });
  if (threads.length === 0) return undefined;
  const cores = new Set(threads.map(({ socket, core }) => `${socket} ${core}`)).size;
  const packages = new Set(threads.map(({ socket }) => socket)).size;
  const sockets = cores % packages === 0 ? packages : 1;
  return { sockets, coresPerSocket: cores / sockets, threadsPerCore: Math.floor(threads.length / cores) };
}

/** The name that Slurm's AutoDetect gives a GPU. */
export function gpuType(name: string): string {
  return name.toLowerCase().replace(/[^a-z\d.-]+/g, '_');
}

export function machineCluster({ gpus, ...machine }: Machine): Cluster {
  const types = gpus.map(({ name }) => gpuType(name));
  const devices = idRange(0, gpus.length).map((index): Device => ({
    name: 'gpu',
    type: types[index]!,
    kind: 'gpu',
    index,
    file: null,
    cores: [],
    hcas: [],
  }));
  const node: ClusterNode = {
    ...machine,
    cpus: machine.sockets * machine.coresPerSocket * machine.threadsPerCore,
    reservedMemoryMiB: 0,
    scratchMiB: 0,
    reservedCores: [],
    features: [],
    state: 'IDLE',
    weight: 1,
    gres: [...new Set(types)].map((type) => ({ name: 'gpu', type, count: types.filter((t) => t === type).length })),
    devices,
    hostHcas: [],
  };
  return {
    name: 'local',
    release: NEWEST_RELEASE,
    nodes: [node],
    partitions: [
      {
        name: 'local',
        nodes: [node.name],
        isDefault: true,
        isRestricted: false,
        state: 'UP',
        overSubscribe: 'NO',
        memory: {},
      },
    ],
    scheduling: {
      selectType: 'cons_tres',
      allocates: 'core',
      tracksMemory: true,
      backfill: true,
      gresTypes: gpus.length > 0 ? ['gpu'] : [],
      taskPlugins: [],
      constrainsDevices: false,
      constrainsCores: false,
      mpiDefault: 'none',
      accounting: false,
    },
    site: {},
  };
}

import { readFile } from 'node:fs/promises';
import { availableParallelism, hostname, totalmem } from 'node:os';
import type { Cluster, ClusterNode, Device } from './model';
import { NEWEST_RELEASE } from './release';
import { idRange, parseIds } from './syntax/values';

/** A computer without Slurm. */
export interface Machine {
  name: string;
  sockets: number;
  coresPerSocket: number;
  threadsPerCore: number;
  memoryMiB: number;
  gpus: { name: string }[];
}

type Processors = Pick<Machine, 'sockets' | 'coresPerSocket' | 'threadsPerCore'>;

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

async function detectProcessors(): Promise<Processors> {
  const flat = { sockets: 1, coresPerSocket: availableParallelism(), threadsPerCore: 1 };
  if (process.platform !== 'linux') return flat;
  const [cpuinfo, status] = await Promise.all([
    readFile('/proc/cpuinfo', 'utf8'),
    readFile('/proc/self/status', 'utf8'),
  ]);
  return parseProcessors(cpuinfo, parseIds(/^Cpus_allowed_list:\s*(\S+)/m.exec(status)?.[1] ?? '')) ?? flat;
}

/** This computer, as far as this process may use it. */
export async function detectMachine(gpus: Machine['gpus']): Promise<Machine> {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  return {
    name: hostname().split('.')[0]!,
    ...(await detectProcessors()),
    memoryMiB: Math.floor(memory / 2 ** 20),
    gpus,
  };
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
    partitions: [{ name: 'local', nodes: [node.name], isDefault: true, state: 'UP', overSubscribe: 'NO', memory: {} }],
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

export async function localCluster(gpus: Machine['gpus']): Promise<Cluster> {
  return machineCluster(await detectMachine(gpus));
}

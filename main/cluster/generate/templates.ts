import { type Machine, gpuType } from '../machine';
import type { NodeGroup } from './spec';

export interface Template {
  title: string;
  group: NodeGroup;
}

const TWO_SOCKETS = { sockets: 2, threadsPerCore: 1, devices: 0, hcas: 1 };

export const TEMPLATES = {
  'a300-2': {
    title: 'NEC A300-2: two Vector Engines, one HCA',
    group: {
      nodes: 'aurora[0-7]',
      partition: 've',
      sockets: 1,
      coresPerSocket: 12,
      threadsPerCore: 2,
      memoryMiB: 95_116,
      deviceType: 've1',
      devices: 2,
      hcas: 1,
    },
  },
  'a300-8': {
    title: 'NEC A300-8: eight Vector Engines, two HCAs',
    group: {
      ...TWO_SOCKETS,
      nodes: 'aurora[0-3]',
      partition: 've',
      coresPerSocket: 12,
      threadsPerCore: 2,
      memoryMiB: 190_000,
      deviceType: 've1',
      devices: 8,
      hcas: 2,
    },
  },
  'gpu-8': {
    title: 'Eight GPUs on two sockets',
    group: {
      ...TWO_SOCKETS,
      nodes: 'gpu[01-04]',
      partition: 'gpu',
      coresPerSocket: 32,
      memoryMiB: 1_000_000,
      deviceType: 'h100',
      devices: 8,
    },
  },
  cpu: {
    title: 'CPUs only',
    group: { ...TWO_SOCKETS, nodes: 'cpu[01-08]', partition: 'cpu', coresPerSocket: 32, memoryMiB: 250_000 },
  },
} satisfies Record<string, Template>;

export type TemplateName = keyof typeof TEMPLATES;

/** Slurm drains a node that has less than RealMemory, and a kernel update can take a little. */
const MEMORY_SHARE = 0.97;

export function machineGroup({ name, gpus, memoryMiB, ...processors }: Machine): NodeGroup {
  const types = new Set(gpus.map((gpu) => gpuType(gpu.name)));
  return {
    ...processors,
    nodes: name,
    partition: 'main',
    memoryMiB: Math.floor(memoryMiB * MEMORY_SHARE),
    deviceType: types.size > 1 ? 'mixed' : [...types].at(0),
    devices: gpus.length,
    hcas: 1,
  };
}

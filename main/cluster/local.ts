import { readFile } from 'node:fs/promises';
import { availableParallelism, hostname, totalmem } from 'node:os';
import { type Machine, type Processors, machineCluster, parseProcessors } from './machine';
import type { Cluster } from './model';
import { parseIds } from './syntax/values';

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

export async function localCluster(gpus: Machine['gpus']): Promise<Cluster> {
  return machineCluster(await detectMachine(gpus));
}

import { formatMemory, parseMemory } from '../quantities';
import type { OptionSet } from './options';

/** Keys of a job file, as they will be written. */
export type Keys = Record<string, unknown>;

interface Devices {
  type?: string;
  perProcess: number | string;
  /** The same as a number. */
  amount: number;
}

/** "a100:4" or "4" for `processes` ranks, if they can divide them evenly. */
function devicesFor(request: string, processes: number): Devices | undefined {
  const match = /^(?:([^:,]+):)?(\d{1,6})$/.exec(request);
  if (!match) return undefined;
  const [type, count] = [match[1], Number(match[2])];
  const amount = count / processes;
  if (Number.isInteger(amount)) return { type, perProcess: amount, amount };
  const sharers = Math.ceil(processes / count);
  return sharers > 1 && Math.ceil(processes / sharers) === count
    ? { type, perProcess: `1/${sharers}`, amount }
    : undefined;
}

/** Takes the gpu item out of --gres, and leaves the others. */
function takeGres(options: OptionSet, perNode: number): Devices | undefined {
  let others: string[] = [];
  const devices = options.take('gres', (value) => {
    const items = value.split(',');
    const gpus = items.filter((item) => /^gpu(:|$)/.test(item));
    others = items.filter((item) => !gpus.includes(item));
    const request = gpus[0]?.slice('gpu:'.length).replace(/^$/, '1');
    return gpus.length === 1 ? devicesFor(/(^|:)\d+$/.test(request) ? request : `${request}:1`, perNode) : undefined;
  });
  if (devices && others.length > 0) options.keep('gres', others.join(','));
  return devices;
}

function takeDevices(options: OptionSet, processes: number, perNode: number): Devices | undefined {
  const requests = [
    options.take('gpus-per-task', (value) => devicesFor(value, 1)),
    options.take('gpus-per-node', (value) => devicesFor(value, perNode)),
    options.take('gpus', (value) => devicesFor(value, processes)),
    takeGres(options, perNode),
  ];
  return requests.find((request) => request !== undefined && request.amount > 0);
}

function takeMemory(options: OptionSet, per: Record<string, number>): string | undefined {
  for (const [name, factor] of Object.entries(per)) {
    // Zero, which asks for all of a node's memory, has no key and so stays an option.
    const mebibytes = options.take(name, (value) => (factor > 0 && parseMemory(value)) || undefined);
    if (mebibytes) return formatMemory(Math.ceil(mebibytes * factor));
  }
  return undefined;
}

/** The group that asks Slurm for what one component did. */
export function groupOf(options: OptionSet): Keys {
  const nodes = options.take('nodes', (value) => Number(/^([1-9]\d{0,5})(-\1)?$/.exec(value)?.[1]) || undefined);
  const [tasks, tasksPerNode] = [options.count('ntasks'), options.count('ntasks-per-node')];
  const processes = tasks ?? (nodes ?? 1) * (tasksPerNode ?? 1);
  const perNode = nodes ? Math.ceil(processes / nodes) : tasksPerNode;
  const onOneNode = Math.min(perNode ?? processes, processes);
  const devices = takeDevices(options, processes, onOneNode);
  const perDevice = devices && options.count('cpus-per-gpu');
  const cores = options.count('cpus-per-task') ?? (perDevice && Math.ceil(perDevice * devices.amount));
  const text = (name: string): string | undefined => options.take(name, (value) => value.trim() || undefined);
  options.take('threads-per-core', (value) => value === '1' || undefined);
  options.take('hint', (value) => value === 'nomultithread' || undefined);
  return {
    processes,
    processes_per_node: processes > 1 ? perNode : undefined,
    cores_per_process: cores,
    gpus_per_process: devices?.perProcess,
    gpu_type: devices?.type?.startsWith('ve') ? 'VE' : undefined,
    gres_type: devices?.type,
    mem_per_process: takeMemory(options, {
      mem: 1 / onOneNode,
      'mem-per-cpu': cores ?? 1,
      'mem-per-gpu': devices?.amount ?? 0,
    }),
    partition: text('partition'),
    constraint: text('constraint'),
    nodelist: text('nodelist'),
    exclusive: options.take('exclusive', (value) => value === '' || undefined),
  };
}

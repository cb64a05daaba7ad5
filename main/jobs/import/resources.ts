import { expandHostlist } from '../../cluster/hostlist';
import { isVectorEngine } from '../../cluster/model';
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

/** Zero, which asks for all of a node's memory, has no key and so stays an option. */
function takeMemory(options: OptionSet, perNode: number | undefined, per: Record<string, number>): Keys {
  const take = (name: string): number | undefined => options.take(name, (value) => parseMemory(value) || undefined);
  const ofNode = take('mem');
  if (ofNode && perNode && ofNode % perNode === 0) return { mem_per_process: formatMemory(ofNode / perNode) };
  if (ofNode) return { mem_per_node: formatMemory(ofNode) };
  for (const [name, factor] of Object.entries(per)) {
    const mebibytes = factor > 0 && take(name);
    if (mebibytes) return { mem_per_process: formatMemory(Math.ceil(mebibytes * factor)) };
  }
  return {};
}

const SHAPE = ['nodes', 'ntasks', 'ntasks-per-node'];

/** The ranks, and the most on a node. The options stay unless those two numbers say all that they did. */
function takeShape(options: OptionSet, hasOwnLaunch: boolean): [processes: number, perNode: number | undefined] {
  const [nodes, tasks, tasksPerNode] = SHAPE.map((name) => options.peek(name));
  const processes = tasks ?? (nodes ?? 1) * (tasksPerNode ?? 1);
  const perNode = nodes ? Math.ceil(processes / nodes) : tasksPerNode;
  const isPlain = options.rest().every((option) => !/^--(nodes|ntasks|ntasks-per-node)=(?![1-9]\d{0,5}$)/.test(option));
  const fillsNodes = !nodes || Math.ceil(processes / perNode!) === nodes;
  // With no count of tasks, the script's own srun or mpirun may start one on every core that it is given.
  const leavesTasksOpen = hasOwnLaunch && !tasks && !tasksPerNode && (options.has('exclusive') || (nodes ?? 1) > 1);
  if (isPlain && fillsNodes && !leavesTasksOpen && !options.has('ntasks-per-gpu')) {
    for (const name of SHAPE) options.count(name);
  } else if (leavesTasksOpen && !options.has('nodes')) {
    options.keep('nodes', '1');
  }
  return [processes, perNode];
}

function countHosts(hostlist: string): number {
  try {
    return expandHostlist(hostlist).length;
  } catch {
    return 0;
  }
}

/** sbatch takes all of a --nodelist, and others if --nodes is more. The key only limits the choice. */
function takeNodelist(options: OptionSet): string | undefined {
  return options.take('nodelist', (value) => {
    const hosts = value.includes('/') ? 0 : countHosts(value);
    if (hosts > 1 && !options.has('nodes')) options.keep('nodes', String(hosts));
    return hosts >= (options.peek('nodes') ?? 1) ? value.trim() : undefined;
  });
}

/** The group that asks Slurm for what one component did. `hasOwnLaunch` when the script's commands stay as they are. */
export function groupOf(options: OptionSet, hasOwnLaunch: boolean): Keys {
  const nodelist = takeNodelist(options);
  const [processes, perNode] = takeShape(options, hasOwnLaunch);
  const onOneNode = Math.min(perNode ?? processes, processes);
  const devices = takeDevices(options, processes, onOneNode);
  const perDevice = devices && options.count('cpus-per-gpu');
  const cores = options.count('cpus-per-task') ?? (perDevice && Math.ceil(perDevice * devices.amount));
  const text = (name: string): string | undefined => options.take(name, (value) => value.trim() || undefined);
  // A generated shape says this itself.
  if (!SHAPE.some((name) => options.has(name))) {
    options.take('threads-per-core', (value) => value === '1' || undefined);
    options.take('hint', (value) => value === 'nomultithread' || undefined);
  }
  return {
    processes,
    processes_per_node: processes > 1 ? perNode : undefined,
    cores_per_process: cores,
    gpus_per_process: devices?.perProcess,
    gpu_type: isVectorEngine(devices?.type) ? 'VE' : undefined,
    gres_type: devices?.type,
    ...takeMemory(options, perNode || processes === 1 ? onOneNode : undefined, {
      'mem-per-cpu': cores ?? 1,
      'mem-per-gpu': devices?.amount ?? 0,
    }),
    partition: text('partition'),
    constraint: text('constraint'),
    nodelist,
    exclude: options.take('exclude', (value) => value.trim()) || undefined,
    exclusive: options.take('exclusive', (value) => value === '' || undefined),
  };
}

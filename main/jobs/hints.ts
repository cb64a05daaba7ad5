import { groupKeys, jobKeys } from './schema';

/** What sbatch, PBS and other tools call the keys. These are too far from them for a spelling suggestion. */
const OTHER_NAMES = {
  processes: /^(n_?tasks|tasks|np|n?procs)$/,
  processes_per_node: /^(n?tasks.per.node|ppn)$/,
  cores_per_process: /^(threads|cpus|cpus.per.task)$/,
  gpus_per_process: /^(gpus?|gres|gpus.per.(task|node))$/,
  mem_per_process: /^(mem|memory|mem.per.cpu)$/,
  executable: /^(command|cmd|program|exe)$/,
  arguments: /^args$/,
  environment: /^env$/,
  partition: /^queue$/,
  time: /^(walltime|time.limit)$/,
};

/** The message about an unknown key, with the key that was probably meant or where it belongs. */
export function withKeyHint(message: string): string {
  const [, inGroup, written] = /^Unknown key (groups\[\d+\]\.)?([\w-]+)\.$/.exec(message) ?? [];
  if (!written) return message;
  const key = Object.entries(OTHER_NAMES).find(([, pattern]) => pattern.test(written))?.[0] ?? written;
  const [own, other] = inGroup ? [groupKeys, jobKeys] : [jobKeys, groupKeys];
  if (Object.hasOwn(own, key)) return `${message} Did you mean "${key}"?`;
  return Object.hasOwn(other, key) ? `${message} "${key}" belongs to ${inGroup ? 'the job' : 'each group'}.` : message;
}

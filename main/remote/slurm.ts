import { quote } from 'shlex';
import { UserError } from '../support/errors';
import type { Host } from './host';
import { runSlurm, siteOf } from './site';
import {
  ACCOUNTING_FIELDS,
  type Accounting,
  NODE_FORMAT,
  type NodeState,
  QUEUE_FORMAT,
  type QueueRow,
  parseAccounting,
  parseNodes,
  parseQueue,
} from './slurm-text';

/** Slurm's commands go on trying for a long time when the controller is down. */
const PATIENTLY = 'timeout 30';

export async function readQueue(host: Host): Promise<QueueRow[]> {
  return parseQueue(await runSlurm(host, 'read the queue', `${PATIENTLY} squeue -h -o '${QUEUE_FORMAT}'`));
}

export async function readNodes(host: Host): Promise<NodeState[]> {
  return parseNodes(await runSlurm(host, 'read the nodes', `${PATIENTLY} sinfo -h -a -N -o '${NODE_FORMAT}'`));
}

/** The user's jobs, recently ended ones included; undefined when the controller does not answer. */
export async function readOwnJobs(host: Host): Promise<QueueRow[] | undefined> {
  const query = `${PATIENTLY} squeue -h -a --me -t all -o '${QUEUE_FORMAT}'`;
  const { status, stdout } = await host.attempt(`${(await siteOf(host)).preamble}\n${query}`);
  return status === 0 ? parseQueue(stdout) : undefined;
}

/** Undefined on a site without accounting. */
export async function readAccounting(host: Host, jobIds: string[]): Promise<Map<string, Accounting> | undefined> {
  const query = `${PATIENTLY} sacct -n -P -o ${ACCOUNTING_FIELDS} -j ${quote(jobIds.join(','))}`;
  const { status, stdout } = await host.attempt(`${(await siteOf(host)).preamble}\n${query}`);
  return status === 0 ? parseAccounting(stdout) : undefined;
}

const CONTROLS = { cancel: 'scancel', hold: 'scontrol uhold', release: 'scontrol release' };

export async function controlJob(host: Host, action: keyof typeof CONTROLS, jobId: string): Promise<void> {
  if (!/^\d+$/.test(jobId)) throw new UserError(`"${jobId}" is not a Slurm job id.`);
  await runSlurm(host, `${action} job ${jobId}`, `${PATIENTLY} ${CONTROLS[action]} ${jobId}`);
}

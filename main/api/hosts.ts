import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { readConfiguration } from '../remote/configuration';
import { Host } from '../remote/host';
import { listHostAliases } from '../remote/host-list';
import { compareFiles, installFiles } from '../remote/install';
import { explainPending } from '../remote/pending-reasons';
import { siteOf } from '../remote/site';
import { readNodes, readQueue } from '../remote/slurm';
import type { QueueRow } from '../remote/slurm-text';
import { type Context, operation } from './operation';

export type { HostConfiguration } from '../remote/configuration';
export type { Comparison, Installed } from '../remote/install';
export type { NodeState } from '../remote/slurm-text';

export interface QueuedJob extends QueueRow {
  /** Why it waits, in plain words. */
  explanation?: string;
}

/** However often screens ask, the controller is asked no more often than this. */
const FRESH_FOR_MS = 2000;

const QUEUE_BATCH = 1000;

const onHost = z.object({ host: z.string().min(1) });

/** The hosts of the SSH configuration. Nothing is connected to. */
export const list = operation(z.object({}), async (_, context) =>
  (await listHostAliases(context.sshConfig)).map((name) => ({ name, connected: new Host(name, context).connected })),
);

/** Logs in, and says what the host is. `slurm` is empty on a workstation. */
export const describe = operation(onHost, async ({ host }, context) => {
  const { root, machine, glibc, slurm } = await siteOf(new Host(host, context));
  return { name: host, root, machine, glibc, slurm };
});

export const configuration = operation(onHost, ({ host }, context) => readConfiguration(new Host(host, context)));

export const nodes = operation(onHost, (input, context) => {
  const host = new Host(input.host, context);
  return host.remember('nodes', FRESH_FOR_MS, () => readNodes(host));
});

/** Everybody's jobs. */
export const queue = operation(onHost, async (input, context): Promise<QueuedJob[]> => {
  const host = new Host(input.host, context);
  const rows = await host.remember('queue', FRESH_FOR_MS, () => readQueue(host));
  return rows.map((row) => (row.state === 'PENDING' ? { ...row, explanation: explainPending(row.reason) } : row));
});

/** Emits the queue in batches. Taking in a long one at once would stall the window. */
export const queueInBatches = operation(onHost, async (input, context: Context<QueuedJob[]>) => {
  const jobs = await queue.run(input, context);
  for (let at = 0; at < jobs.length; at += QUEUE_BATCH) {
    context.emit(jobs.slice(at, at + QUEUE_BATCH));
    await sleep(5, undefined, context);
  }
});

/** What `install` would change. `dir` is by default the folder of the host's slurm.conf. */
export const compare = operation(
  onHost.extend({ files: z.record(z.string(), z.string()), dir: z.string().optional() }),
  ({ host, files, dir }, context) => compareFiles(new Host(host, context), files, dir),
);

export const install = operation(
  onHost.extend({
    files: z.array(z.object({ name: z.string(), text: z.string(), revision: z.string().optional() })),
    dir: z.string().optional(),
  }),
  ({ host, files, dir }, context) => installFiles(new Host(host, context), files, dir),
);

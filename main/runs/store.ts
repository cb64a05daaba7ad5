import { randomBytes } from 'node:crypto';
import { mkdir, readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { lock } from 'proper-lockfile';
import { z } from 'zod';
import { UserError, hasCode } from '../support/errors';
import { readText, writeAtomic } from '../support/files';
import { RECORD_FILE, runsFolder } from './folder';
import { RUN_FORMAT, RUN_STATES, type RunRecord } from './record';

const essentials = z.looseObject({
  format: z.literal(RUN_FORMAT),
  name: z.string(),
  kind: z.string(),
  state: z.enum(RUN_STATES),
  attempt: z.int().positive(),
  createdAt: z.number(),
  remote: z.looseObject({ host: z.string(), dir: z.string(), jobId: z.string().regex(/^\d+$/).optional() }).optional(),
});

// A lock is held for one read and one write. One that a killed process left behind is taken over when it is stale.
const LOCKING = {
  realpath: false,
  stale: 5000,
  retries: { retries: 150, minTimeout: 5, maxTimeout: 100, randomize: true },
  onCompromised: () => {},
};

/** Sorts by time, and is unique across the machines that share a host. */
export function newRunId(): string {
  const stamp = new Date().toISOString().replaceAll(/\D/g, '');
  return `${stamp.slice(0, 8)}-${stamp.slice(8, 14)}-${randomBytes(3).toString('hex')}`;
}

export async function listRunIds(workspace: string): Promise<string[]> {
  const entries = await readdir(runsFolder(workspace), { withFileTypes: true }).catch((error: unknown) => {
    if (hasCode(error, 'ENOENT')) return [];
    throw error;
  });
  return entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
}

export class DamagedRecordError extends UserError {
  override name = 'DamagedRecordError';
}

export async function readRecord(dir: string): Promise<RunRecord> {
  const path = join(dir, RECORD_FILE);
  const damaged = (): UserError => new DamagedRecordError(`${path} is damaged. Restore it, or delete the run.`);
  let content: { format?: unknown } | null;
  try {
    content = JSON.parse(await readText(path)) as typeof content;
  } catch (error) {
    if (hasCode(error, 'ENOENT')) throw new UserError(`There is no run ${dir}. "slipway runs" lists the runs.`);
    throw error instanceof SyntaxError ? damaged() : error;
  }
  if (typeof content?.format === 'number' && content.format !== RUN_FORMAT) {
    throw new UserError(`${path} has format ${content.format}, and this Slipway reads ${RUN_FORMAT}. Update Slipway.`);
  }
  if (!essentials.safeParse(content).success) throw damaged();
  return { ...(content as RunRecord), id: basename(dir) };
}

export async function writeRecord(dir: string, record: RunRecord): Promise<void> {
  await mkdir(dir, { recursive: true });
  await writeAtomic(join(dir, RECORD_FILE), `${JSON.stringify(record, undefined, 2)}\n`);
}

/** Changes a record under a lock, since the window and commands may follow one run together. */
export async function updateRecord(
  dir: string,
  change: (record: RunRecord) => Partial<RunRecord> | undefined | Promise<Partial<RunRecord> | undefined>,
): Promise<RunRecord> {
  // Taking the lock of a deleted run would be retried in vain.
  await readRecord(dir);
  const release = await lock(join(dir, RECORD_FILE), LOCKING);
  try {
    const record = await readRecord(dir);
    const changes = await change(record);
    if (changes) await writeRecord(dir, { ...record, ...changes });
    return { ...record, ...changes };
  } finally {
    await release().catch(() => {});
  }
}

import { existsSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { stringify } from 'yaml';
import { z } from 'zod';
import type { Job } from '../jobs/job';
import { sweepSize } from '../jobs/sweep';
import { UsageError, UserError, hasCode } from '../support/errors';
import { readText } from '../support/files';
import { validate } from '../support/schema-problems';
import { type WorkloadSettings, mapFiles, workloadSettings } from '../workloads/settings';
import { JOB_FILE } from './folder';
import type { RunRecord } from './record';

export const jobSource = z.union([
  z.object({ file: z.string() }),
  z.object({ text: z.string(), baseDir: z.string(), fileName: z.string().optional() }),
  z.object({
    workload: z.looseObject({ kind: z.string() }),
    name: z.string().optional(),
    processes: z.int().positive().optional(),
    time: z.string().optional(),
    account: z.string().optional(),
    partition: z.string().optional(),
    modules: z.array(z.string()).optional(),
    sbatch: z.array(z.string()).optional(),
    baseDir: z.string().optional(),
  }),
]);
export type JobSource = z.output<typeof jobSource>;

/** What is to be run, before it has a folder or a place. */
export interface Request extends Pick<RunRecord, 'name' | 'baseDir' | 'shorthand' | 'deliveries' | 'sweep'> {
  /** For `job.yaml`. */
  text: string;
  /** With absolute paths. */
  workload?: WorkloadSettings;
  /** Absent for a lone process with no time limit, which can start here without being placed. */
  job?: Job;
}

export async function parseRequestedJob(text: string, fileName: string): Promise<Job> {
  return (await import('../jobs/parse')).parseJob(text, fileName);
}

async function fromText(text: string, baseDir: string, fileName: string): Promise<Request> {
  const job = await parseRequestedJob(text, fileName);
  const request = { name: job.name, baseDir, text, job };
  const written = job.groups.find((group) => group.workload)?.workload;
  if (!written) return request;
  // The points of a sweep get their settings from the script, so to the launcher they are programs like any other.
  if (sweepSize(job) > 1) return { ...request, sweep: { kind: written.kind, values: job.sweep } };
  return { ...request, workload: mapFiles(written, (path) => resolve(baseDir, path)) };
}

const MAX_NAME_LENGTH = 60;

/** The last overrides come first, since those are what differs between the runs of an experiment. */
function defaultName({ kind, overrides }: WorkloadSettings, inputs: string[]): string {
  const changes = Array.isArray(overrides) ? (overrides as string[]).toReversed() : [];
  const words = [kind, ...inputs.slice(0, 1), ...changes];
  const fitting = words.filter(
    (_, index) => index < 2 || words.slice(0, index + 1).join(' ').length <= MAX_NAME_LENGTH,
  );
  return fitting.join(' ').replaceAll(/\p{Cc}/gu, ' ');
}

async function fromWorkload(source: Extract<JobSource, { workload: unknown }>): Promise<Request> {
  const { processes = 1, time, account, partition, modules, sbatch } = source;
  const baseDir = resolve(source.baseDir ?? '.');
  const deliveries: Record<string, string> = {};
  const inputs: string[] = [];
  const written = mapFiles(source.workload as WorkloadSettings, (path, role) => {
    if (role === 'output') deliveries[basename(path)] = resolve(baseDir, path);
    else inputs.push(basename(path));
    return resolve(baseDir, path);
  });
  const settings = validate(workloadSettings, written, UsageError);
  const name = source.name ?? defaultName(written, inputs);
  const text = stringify({
    name,
    time,
    account,
    sbatch,
    groups: [{ workload: written, processes, partition, modules }],
  });
  const job = processes > 1 || time ? await parseRequestedJob(text, JOB_FILE) : undefined;
  const workload = mapFiles(settings, (path) => resolve(baseDir, path));
  return { name, baseDir, text, job, workload, shorthand: true, deliveries };
}

export async function readRequest(source: JobSource): Promise<Request> {
  if ('workload' in source) return fromWorkload(source);
  if ('text' in source) return fromText(source.text, resolve(source.baseDir), source.fileName ?? JOB_FILE);
  return fromText(await readText(source.file), dirname(resolve(source.file)), source.file);
}

/** The request that an earlier run was made from. */
export async function recallRequest(
  dir: string,
  { name, baseDir, shorthand, deliveries }: RunRecord,
): Promise<Request> {
  const path = join(dir, JOB_FILE);
  const request = await fromText(await readText(path), baseDir, path);
  return { ...request, name, shorthand, deliveries };
}

/** A checkpoint of training has the configuration and the weights, so the files that it began with may be gone. */
export async function forResuming(request: Request, dir: string): Promise<Request> {
  if (request.workload?.kind !== 'train') return request;
  const { CHECKPOINT_FILE } = await import('../workloads/graphcast/checkpoint');
  if (!existsSync(join(dir, 'checkpoints', CHECKPOINT_FILE))) return request;
  return { ...request, workload: { ...request.workload, config: undefined, weights: undefined } };
}

export async function requireInput(path: string, role: string): Promise<void> {
  await stat(path).catch((error: unknown) => {
    throw hasCode(error, 'ENOENT') ? new UserError(`${path} (${role}) does not exist. Check the path.`) : error;
  });
}

/** Refuses, before anything is started, a workload whose files are missing or would overwrite each other. */
export async function checkFiles({ workload, deliveries = {} }: Request): Promise<void> {
  if (!workload) return;
  const files: { path: string; role: string; key: string }[] = [];
  mapFiles(workload, (path, role, key) => (files.push({ path, role, key }), path));
  const names = files.filter(({ role }) => role === 'output').map(({ path }) => basename(path));
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated) throw new UserError(`Two outputs are named ${repeated}. Give each a name of its own.`);
  for (const { path, key } of files.filter(({ role }) => role === 'input')) {
    await requireInput(path, key);
    if (Object.values(deliveries).includes(path)) {
      throw new UserError(`${path} is an input (${key}), and the output would replace it. Choose another name.`);
    }
  }
  for (const target of Object.values(deliveries)) {
    const existing = await stat(target).catch((error: unknown) => {
      if (!hasCode(error, 'ENOENT')) throw error;
    });
    if (existing && !existing.isFile()) throw new UserError(`The output ${target} is not a file. Name a file.`);
  }
}

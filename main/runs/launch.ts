import { mkdir, stat, writeFile } from 'node:fs/promises';
import { basename, join, posix, resolve } from 'node:path';
import { join as commandLine } from 'shlex';
import type { Cluster } from '../cluster/model';
import type { Job } from '../jobs/job';
import { stagedFiles } from '../jobs/stage';
import { sweepSize } from '../jobs/sweep';
import type { Caller } from '../remote/host';
import { UserError, describeError } from '../support/errors';
import { mapFiles, writesCheckpoints } from '../workloads/settings';
import { JOB_FILE, SCRIPT_FILE, SUBFOLDERS, SUPERVISOR_FILE, TASK_FILE, runFolder } from './folder';
import { localWorker, spawnSupervisor } from './local';
import { identify } from './process';
import { CANCELLED, RUN_FORMAT, type RunRecord, isFinished } from './record';
import { type Request, checkFiles, forResuming, recallRequest, requireInput } from './request';
import { newRunId, readRecord, updateRecord, writeRecord } from './store';
import { supervisorScript } from './supervisor';
import type { Task } from './task';

export interface LaunchProgress {
  label: string;
  done?: number;
  total?: number;
}

export interface Launcher extends Caller {
  workspace: string;
  report(progress: LaunchProgress): void;
  /** This machine, with the devices that `job` may need. */
  localCluster(job: Job): Promise<Cluster>;
  /** False skips the check of programs on a host, for those that only its compute nodes have. */
  check: boolean;
}

/** A request that has found its place, and only needs a folder to start in. */
export interface Placed {
  remote(id: string): RunRecord['remote'];
  start(dir: string, record: RunRecord): Promise<RunRecord>;
}

/** The files that a run starts from, by name. `where` is the run folder on the machine that runs it. */
export function launchFiles(
  record: RunRecord,
  where: string,
  script: string,
  { workload, job }: Pick<Request, 'workload' | 'job'>,
): Record<string, string> {
  // The limit is for each point of a sweep, and without Slurm they run one after another.
  const timeSeconds = job?.timeSeconds && job.timeSeconds * sweepSize(job);
  const files = { [SCRIPT_FILE]: script, [SUPERVISOR_FILE]: supervisorScript(record, where, script, timeSeconds) };
  if (!workload) return files;
  const task: Task = {
    attempt: record.attempt,
    settings: mapFiles(workload, (path, role) =>
      role === 'input' ? path : posix.join(where, 'results', basename(path)),
    ),
    graceful: writesCheckpoints(record.kind),
    deliveries: record.remote ? undefined : record.deliveries,
  };
  return { ...files, [TASK_FILE]: `${JSON.stringify(task, undefined, 2)}\n` };
}

export async function writeFiles(dir: string, files: Record<string, string>): Promise<void> {
  await Promise.all(Object.entries(files).map(([name, text]) => writeFile(join(dir, name), text)));
}

async function placeHere(request: Request, launcher: Launcher): Promise<Placed> {
  if (process.platform === 'win32') throw new UserError('Local runs need Linux or macOS. Run it on a host instead.');
  const { job, baseDir, shorthand } = request;
  let script = (dir: string): string => `#!/bin/bash\nexec ${commandLine(localWorker(dir))}\n`;
  if (job && !(shorthand && job.groups[0].processes === 1)) {
    await requireInput(baseDir, "the job's folder");
    const [{ placeRequest }, { writeScript }] = await Promise.all([import('./placing'), import('../jobs/script')]);
    const plan = await placeRequest(request, await launcher.localCluster(job), 'none');
    script = (dir) => writeScript(plan, { worker: () => localWorker(dir), directory: baseDir });
  }
  return {
    remote: () => undefined,
    async start(dir, record) {
      await writeFiles(dir, launchFiles(record, dir, script(dir), request));
      return spawnSupervisor(dir);
    },
  };
}

async function place(request: Request, host: string | undefined, launcher: Launcher): Promise<Placed> {
  await checkFiles(request);
  for (const path of request.job ? stagedFiles(request.job) : []) {
    const literally = /^~|[$*]/.test(path) ? ', in which ~, $ and * are not expanded' : '';
    await requireInput(resolve(request.baseDir, path), `named by the job as ${path}${literally}`);
  }
  if (host === undefined) return placeHere(request, launcher);
  return (await import('./remote-launch')).placeOnHost(request, host, launcher);
}

/** The host may have the job. The run stays pending, and following it finds out. */
export class UnconfirmedError extends UserError {
  override name = 'UnconfirmedError';
}

async function begin(placed: Placed, dir: string, record: RunRecord, signal: AbortSignal): Promise<RunRecord> {
  try {
    return await placed.start(dir, record);
  } catch (error) {
    const ended = signal.aborted ? CANCELLED : ({ state: 'failed', reason: describeError(error) } as const);
    const outcome = error instanceof UnconfirmedError ? {} : { ...ended, endedAt: Date.now() };
    await updateRecord(dir, () => ({ ...outcome, launcher: undefined })).catch(() => {});
    throw error;
  }
}

/** Starts a request here or on a host. One that cannot be placed leaves no run behind. */
export async function startRun(request: Request, host: string | undefined, launcher: Launcher): Promise<RunRecord> {
  const placed = await place(request, host, launcher);
  const { name, baseDir, shorthand, deliveries, sweep } = request;
  const id = newRunId();
  const dir = runFolder(launcher.workspace, id);
  const record: RunRecord = {
    format: RUN_FORMAT,
    id,
    name,
    kind: request.workload?.kind ?? 'job',
    sweep,
    state: 'pending',
    attempt: 1,
    createdAt: Date.now(),
    baseDir,
    shorthand,
    deliveries,
    launcher: identify(process.pid),
    remote: placed.remote(id),
  };
  await Promise.all(SUBFOLDERS.map((folder) => mkdir(join(dir, folder), { recursive: true })));
  await writeFiles(dir, { [JOB_FILE]: request.text, 'stdout.log': '', 'stderr.log': '' });
  await writeRecord(dir, record);
  return begin(placed, dir, record, launcher.signal);
}

function requireResumable({ id, state }: RunRecord): void {
  if (state === 'completed') throw new UserError(`Run ${id} has completed, so there is nothing to resume.`);
  if (!isFinished(state)) throw new UserError(`Run ${id} is still ${state}. Only a run that has ended can be resumed.`);
}

/** Starts another attempt in the same folder, which goes on from its checkpoint if it has one. */
export async function resumeRun(dir: string, launcher: Launcher): Promise<RunRecord> {
  const earlier = await readRecord(dir);
  requireResumable(earlier);
  const request = await forResuming(await recallRequest(dir, earlier), dir);
  const placed = await place(request, earlier.remote?.host, launcher);
  await Promise.all(SUBFOLDERS.map((folder) => mkdir(join(dir, folder), { recursive: true })));
  const size = async (name: string): Promise<number> => (await stat(join(dir, name)).catch(() => undefined))?.size ?? 0;
  const logStart = { stdout: await size('stdout.log'), stderr: await size('stderr.log') };
  const remote = placed.remote(earlier.id);
  const record = await updateRecord(dir, (now) => {
    requireResumable(now);
    const past = [
      'reason',
      'outOfMemory',
      'explained',
      'exitCode',
      'startedAt',
      'endedAt',
      'cancelRequested',
      'supervisor',
    ];
    return {
      ...Object.fromEntries(past.map((key) => [key, undefined])),
      state: 'pending',
      attempt: now.attempt + 1,
      logStart,
      launcher: identify(process.pid),
      remote: remote && now.remote && { ...remote, dir: now.remote.dir },
    };
  });
  return begin(placed, dir, record, launcher.signal);
}

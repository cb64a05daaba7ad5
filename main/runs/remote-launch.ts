import { utimes } from 'node:fs/promises';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { quote } from 'shlex';
import type { Plan } from '../jobs/plan';
import { writeScript } from '../jobs/script';
import { stagedFiles, stagedPrograms } from '../jobs/stage';
import { readPlace } from '../remote/cluster';
import { Host } from '../remote/host';
import { environmentOf, preflight } from '../remote/preflight';
import { inLoginShell } from '../remote/session';
import { siteOf } from '../remote/site';
import { SMALL_FILE_BYTES, tally } from '../remote/transfer';
import { ConnectionError, LoginError } from '../remote/transport';
import { upload } from '../remote/upload';
import { UserError, describeError } from '../support/errors';
import { JOB_FILE, OWNER_FILE, RECORD_FILE, SUBFOLDERS } from './folder';
import { type Launcher, type Placed, UnconfirmedError, launchFiles, writeFiles } from './launch';
import { excite } from './monitor';
import { arrayTasks, placeRequest } from './placing';
import { CANCELLED, type RemotePart, type RunRecord } from './record';
import { cancelOnHost } from './remote-cancel';
import type { Request } from './request';
import {
  type StagedFile,
  type Staging,
  earlierFiles,
  lastForEachPlace,
  planStaging,
  withStagedInputs,
} from './staging';
import { parseStatus } from './status';
import { readRecord, updateRecord } from './store';
import { submissionScript } from './submission';

const PARALLEL_UPLOADS = 4;

async function workerCommand(host: Host, plan: Plan, launcher: Launcher): Promise<string[]> {
  const group = plan.job.groups.find(({ workload }) => workload);
  if (!group) return [];
  const { prepareKit } = await import('../remote/kit');
  const cuda = group.workload?.device === 'cuda' || (group.gpus !== undefined && group.gpuType === 'CUDA');
  const needs = { environment: environmentOf(plan, group), mpi: group.processes > 1, cuda };
  return prepareKit(host, needs, (label, done, total) => launcher.report({ label, done, total }));
}

/** The host's home may be open to other users, so Slipway's folder is created private. */
async function createFolder(host: Host, dir: string, staging: Staging, files: Record<string, string>): Promise<void> {
  const writes = Object.entries(files).map(
    ([name, text]) => `base64 -d >${name} <<<${quote(Buffer.from(text).toString('base64'))}`,
  );
  const folders = [...SUBFOLDERS, staging.cwd, ...staging.folders].map(quote).join(' ');
  const script = `set -e; (umask 077; mkdir -p ${quote(dir)}); cd ${quote(dir)}
    printf '%s\\0' ${folders} | xargs -0 mkdir -p\n${writes.join('\n')}`;
  await host.run('create the run folder', script);
}

async function sendInputs(host: Host, files: StagedFile[], dir: string, launcher: Launcher): Promise<void> {
  const report = (done: number, total: number): void => launcher.report({ label: 'Sending inputs', done, total });
  const small = files.filter(({ size }) => size < SMALL_FILE_BYTES);
  const packs = small.length > PARALLEL_UPLOADS;
  if (packs) {
    const { uploadArchive } = await import('../remote/archive');
    await uploadArchive(host, new Map(small.map(({ from, to }) => [to, from])), `${dir}/inputs.tgz`, report);
    const unpack = `cd ${quote(dir)} && { [ ! -e inputs.tgz ] || { tar -xmzf inputs.tgz && rm inputs.tgz; }; }`;
    await host.run('unpack the inputs', unpack);
  }
  const single = files.filter(({ size }) => !packs || size >= SMALL_FILE_BYTES);
  const counter = tally(single, report);
  await pLimit(PARALLEL_UPLOADS).map(single, ({ from, to }) => upload(host, from, `${dir}/${to}`, counter()));
}

/** What the job names as its program is one, even with neither an execute bit nor a `#!` line. */
async function permitPrograms(host: Host, programs: string[], cwd: string): Promise<void> {
  if (programs.length === 0) return;
  await host.run('make the programs executable', `cd ${quote(cwd)} && chmod u+x -- ${programs.map(quote).join(' ')}`);
}

/** Staging may take hours, and the run may be cancelled from another process meanwhile. */
async function untilCancelled(
  dir: string,
  launcher: Launcher,
  work: (launcher: Launcher) => Promise<void>,
): Promise<void> {
  const cancelled = new AbortController();
  const look = async (): Promise<void> => {
    if ((await readRecord(dir).catch(() => undefined))?.cancelRequested) cancelled.abort();
    // Tells other machines that share the workspace that the launcher lives.
    await utimes(join(dir, RECORD_FILE), new Date(), new Date()).catch(() => {});
  };
  const timer = setInterval(() => void look(), 500);
  try {
    await work({ ...launcher, signal: AbortSignal.any([launcher.signal, cancelled.signal]) });
  } catch (error) {
    if (!cancelled.signal.aborted) throw error;
  } finally {
    clearInterval(timer);
    // One failed transfer ends the others.
    cancelled.abort();
  }
}

async function submit(host: Host, { id, attempt }: RunRecord, remote: RemotePart): Promise<string> {
  const unconfirmed = (cause: string): Error =>
    new UnconfirmedError(`${cause} Run ${id} may have been submitted; "slipway runs" will find out.`);
  const output = await host.run('submit the job', inLoginShell(submissionScript(remote, attempt))).catch((error) => {
    const cut = error instanceof ConnectionError || error instanceof LoginError || host.caller.signal.aborted;
    throw cut ? unconfirmed(describeError(error)) : error;
  });
  const lines = output.split('\n').map((line): [string, string] => [`${attempt}.submit`, line]);
  const { jobId, refusal } = parseStatus(lines, attempt);
  if (refusal !== undefined) throw new UserError(`Slurm on ${host.name} refused the job: ${refusal}`);
  if (jobId === undefined) throw unconfirmed(`${host.name} gave no answer.`);
  return jobId;
}

export async function placeOnHost(request: Request, hostName: string, launcher: Launcher): Promise<Placed> {
  const host = new Host(hostName, launcher);
  launcher.report({ label: `Connecting to ${hostName}` });
  const site = await siteOf(host);
  const { cluster, scheduler } = await readPlace(host, launcher.workspace);
  const plan = await placeRequest(request, cluster, scheduler);
  const staging = await planStaging(stagedFiles(plan.job), request.baseDir, request.workload);
  const worker = await workerCommand(host, plan, launcher);

  async function start(dir: string, record: RunRecord): Promise<RunRecord> {
    const remote = record.remote as RemotePart;
    const cwd = `${remote.dir}/${staging.cwd}`;
    const script = writeScript(plan, { worker: () => [...worker, remote.dir], directory: cwd });
    const workload = request.workload && withStagedInputs(request.workload, remote.dir);
    const files = launchFiles(record, remote.dir, script, { workload, job: plan.job });
    await writeFiles(dir, files);
    await createFolder(host, remote.dir, staging, { [OWNER_FILE]: record.id, [JOB_FILE]: request.text, ...files });
    const inputs = lastForEachPlace([...staging.files, ...(record.attempt > 1 ? await earlierFiles(dir) : [])]);
    await untilCancelled(dir, launcher, (caller) => sendInputs(new Host(hostName, caller), inputs, remote.dir, caller));
    if ((await readRecord(dir)).cancelRequested)
      return updateRecord(dir, () => ({ ...CANCELLED, launcher: undefined, endedAt: Date.now() }));
    await permitPrograms(host, stagedPrograms(plan.job), cwd);
    if (launcher.check) await preflight(host, plan, script, cwd);
    launcher.report({ label: `Submitting to ${hostName}` });
    const jobId = await submit(host, record, remote);
    const submitted = await updateRecord(dir, () => ({ launcher: undefined, remote: { ...remote, jobId } }));
    if (submitted.cancelRequested) await cancelOnHost(host, submitted);
    excite(host);
    return submitted;
  }

  return {
    remote: (id) => ({ host: hostName, scheduler, dir: `${site.root}/runs/${id}`, tasks: arrayTasks(plan) }),
    start,
  };
}

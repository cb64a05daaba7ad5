import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync } from 'node:fs';
import { stat, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { UserError } from '../support/errors';
import { locate } from '../support/locations';
import { RECORD_FILE, SUPERVISOR_FILE } from './folder';
import { identify, isAlive } from './process';
import { LOGS, type RunRecord } from './record';
import { applyChanges } from './settle';
import { readStatus } from './status';
import { updateRecord } from './store';
import { type Evidence, isOver, judge } from './verdict';

const SILENCE_MS = 300_000;

/** The end of each supervisor that this process started and that still runs, by its folder. */
export const supervisorEnds = new Map<string, AbortSignal>();

/** The command that runs a workload here. Inside the app, the runtime is Electron acting as Node. */
export function localWorker(dir: string): string[] {
  if (!existsSync(locate('worker'))) throw new UserError(`${locate('worker')} is missing. Run "npm run build".`);
  // It makes no TLS connection, and reading certificates would double the time that Node takes to start.
  return ['env', '-u', 'NODE_EXTRA_CA_CERTS', 'ELECTRON_RUN_AS_NODE=1', process.execPath, locate('worker'), dir];
}

/** Starts `run.sh` in a session of its own, where it outlives this process. */
export async function spawnSupervisor(dir: string): Promise<RunRecord> {
  const logs = LOGS.map((name) => openSync(join(dir, `${name}.log`), 'a'));
  // The user's own programs may be Electron applications too.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined, SLURM_RESTART_COUNT: undefined };
  // It waits for a line, so that nothing runs unless the record names its process.
  const gate = `read -r && exec bash ${SUPERVISOR_FILE} </dev/null`;
  const child = spawn('bash', ['-c', gate], { cwd: dir, env, detached: true, stdio: ['pipe', ...logs] });
  for (const log of logs) closeSync(log);
  await once(child, 'spawn');
  child.unref();
  const ended = new AbortController();
  supervisorEnds.set(dir, ended.signal);
  child.once('exit', () => {
    if (supervisorEnds.get(dir) === ended.signal) supervisorEnds.delete(dir);
    ended.abort();
  });
  const input = (child.stdin as Writable).on('error', () => {});
  try {
    const started = { supervisor: identify(child.pid ?? 0), state: 'running', startedAt: Date.now() } as const;
    const record = await updateRecord(dir, () => ({ ...started, launcher: undefined }));
    if (!record.cancelRequested) await new Promise((written) => input.write('\n', written));
    return record;
  } finally {
    input.end();
  }
}

/** For a run of another machine, whose launcher touches the record and whose supervisor its status file as they go. */
async function showsLife(dir: string, { attempt }: RunRecord): Promise<boolean> {
  const files = [RECORD_FILE, `status/${attempt}`].map((name) => stat(join(dir, name)).catch(() => undefined));
  return (await Promise.all(files)).some((file) => file && Date.now() - file.mtimeMs < SILENCE_MS);
}

/** Whether the process on the user's side that has charge of a run still exists. */
export async function isAttended(dir: string, record: RunRecord): Promise<boolean> {
  const owner = record.supervisor ?? record.launcher;
  return owner ? (isAlive(owner) ?? showsLife(dir, record)) : false;
}

/** Brings the record of an unfinished local run up to date. */
export async function observeLocal(dir: string, record: RunRecord): Promise<RunRecord> {
  // The process is looked at first: if it is gone by then, what it wrote is complete.
  const alive = await isAttended(dir, record);
  const evidence: Evidence = { alive, status: await readStatus(dir, record.attempt) };
  if (!isOver(record, evidence)) return record;
  const { bavail, blocks } = await statfs(dir);
  return applyChanges(dir, record, judge(record, { ...evidence, diskFull: blocks > 0 && bavail === 0 }));
}

export function stopLocal({ id, supervisor }: RunRecord): void {
  if (!supervisor) return;
  const alive = isAlive(supervisor);
  if (alive === undefined) throw new UserError(`Run ${id} was started on ${supervisor.machine}. Cancel it there.`);
  if (alive) process.kill(supervisor.pid, 'SIGTERM');
}

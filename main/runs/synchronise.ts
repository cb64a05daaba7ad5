import { join } from 'node:path';
import type { Host } from '../remote/host';
import { isHeld } from '../remote/pending-reasons';
import { readAccounting, readOwnJobs } from '../remote/slurm';
import { type Accounting, type QueueRow, leaderId } from '../remote/slurm-text';
import { UserError, describeError } from '../support/errors';
import { deliver } from './deliver';
import { isAttended } from './local';
import { mirror } from './mirror';
import { readTail } from './reading';
import { CANCELLED, type RemotePart, type RunRecord, isFinished } from './record';
import { cancelOnHost } from './remote-cancel';
import { applyChanges } from './settle';
import { type Snapshot, parseSnapshots, snapshotScript, withoutUnsettled } from './snapshot';
import { withoutStagingFolders } from './staging';
import { type Status, parseStatus } from './status';
import { readRecord } from './store';
import { SUBMIT_PATIENCE_SECONDS } from './submission';
import { ENDED, type Evidence, hasExited, isOver, judge } from './verdict';

/** A shared file system may show a login node the last lines of a job this much later. */
const FILE_SYSTEM_LAG_MS = 60_000;
/** The accounts have a job's use of CPU and memory a moment after it has ended. */
const ACCOUNTING_LAG_MS = 10_000;

interface Subject {
  dir: string;
  record: RunRecord;
  remote: RemotePart;
  evidence: Evidence;
}

export interface Round {
  /** Whether any file arrived. */
  changed: boolean;
  /** Runs that have exited, or been cancelled, and now wait for Slurm to say how they ended. */
  awaitingSlurm: string[];
  controllerDown: boolean;
  /** What went wrong for single runs, by folder. */
  errors: Map<string, unknown>;
}

const firstSeenOver = new Map<string, number>();

async function look(host: Host, subjects: Subject[], final: boolean): Promise<Snapshot[]> {
  if (subjects.length === 0) return [];
  const parts = subjects.map(({ remote }) => remote);
  const snapshots = parseSnapshots(host.expect(await host.attempt(snapshotScript(parts, final)), 'read the runs'));
  if (snapshots.length !== subjects.length) throw new UserError(`${host.name} gave an incomplete list of its runs.`);
  return snapshots;
}

/** For a run whose launcher went away before it learnt whether the host took the job. */
function recover({ record, remote }: Subject, status: Status, now: number): Partial<RunRecord> {
  const { jobId, refusal, claimedAt } = status;
  if (jobId !== undefined) return { launcher: undefined, remote: { ...remote, jobId } };
  if (refusal === undefined && claimedAt !== undefined && now - claimedAt < 2000 * SUBMIT_PATIENCE_SECONDS) return {};
  const ended = { launcher: undefined, endedAt: Date.now() };
  if (refusal !== undefined) return { ...ended, state: 'failed', reason: `Slurm refused the job: ${refusal}` };
  if (record.cancelRequested) return { ...ended, ...CANCELLED };
  return {
    ...ended,
    state: 'lost',
    reason: 'Slipway was stopped before it submitted the job. Resume the run to go on.',
  };
}

/** Slurm says that all went well, and the run folder does not show it yet. */
function lagsBehind({ dir, record, evidence: { rows, status } }: Subject): boolean {
  if (!rows?.length || rows.some(({ state }) => state !== 'COMPLETED') || hasExited(record, status)) return false;
  firstSeenOver.set(dir, firstSeenOver.get(dir) ?? Date.now());
  return Date.now() - (firstSeenOver.get(dir) ?? 0) < FILE_SYSTEM_LAG_MS;
}

function liveDetails(remote: RemotePart, rows: QueueRow[] | undefined): RemotePart {
  if (!rows?.length) return remote;
  const held = rows.some(({ state, reason }) => state === 'PENDING' && isHeld(reason));
  const nodes = [...new Set(rows.map((row) => row.nodes).filter(Boolean))].slice(0, 16).join(',');
  return { ...remote, held: held || undefined, nodes: nodes || undefined };
}

/** A run counts as ended only once everything it left has arrived. */
async function conclude(
  host: Host,
  subject: Subject,
  snapshot: Snapshot,
  accounts?: Map<string, Accounting>,
): Promise<void> {
  const { dir, record, remote, evidence } = subject;
  if (snapshot.offline) {
    throw new UserError(
      `${remote.dir} cannot be read on ${remote.host}. Its file system may be down. ` +
        `If it is gone for good, run "slipway delete ${record.id} --keep-remote".`,
    );
  }
  const accounting = accounts?.get(remote.jobId ?? '');
  const accounted = accounts === undefined || accounting?.states.every((state) => ENDED.test(state));
  const isRecent = evidence.status.tasks.some(({ endedAt = 0 }) => snapshot.now - endedAt < ACCOUNTING_LAG_MS);
  const { complete, remarks } = await mirror(host, dir, remote, snapshot, record.sweep !== undefined);
  if (!complete || (!accounted && isRecent)) return;
  const stderr = await readTail(join(dir, 'stderr.log'), record.logStart?.stderr);
  let verdict = judge(record, { ...evidence, accounting, stderr, diskFull: snapshot.diskFull });
  if (!snapshot.exists) verdict = { ...verdict, state: 'lost', reason: `${remote.dir} is gone from ${remote.host}.` };
  if (verdict.state === 'completed') {
    await deliver(dir, record.deliveries).catch((error: unknown) => {
      verdict = { ...verdict, state: 'failed', reason: describeError(error) };
    });
  }
  const efficiency = accounting && { cpu: accounting.cpu, memory: accounting.memory, peakBytes: accounting.peakBytes };
  await applyChanges(dir, record, {
    ...verdict,
    reason:
      [withoutStagingFolders(verdict.reason ?? '', remote.dir), ...remarks].filter(Boolean).join(' ') || undefined,
    remote: { ...liveDetails(remote, evidence.rows), held: undefined, efficiency },
  });
  firstSeenOver.delete(dir);
}

async function subjectsIn(dirs: string[]): Promise<Subject[]> {
  const subjects = dirs.map(async (dir): Promise<Subject[]> => {
    const record = await readRecord(dir).catch(() => undefined);
    if (!record?.remote || isFinished(record.state) || (await isAttended(dir, record))) return [];
    return [{ dir, record, remote: record.remote, evidence: { status: { tasks: [] } } }];
  });
  return (await Promise.all(subjects)).flat();
}

/** Brings any number of runs on one host up to date, with at most one query of the queue and one of the accounts. */
export async function synchronise(host: Host, dirs: string[], askSlurm: boolean): Promise<Round> {
  const round: Round = { changed: false, awaitingSlurm: [], controllerDown: false, errors: new Map() };
  const subjects = await subjectsIn(dirs);
  const inSlurm = ({ remote }: Subject): boolean => remote.scheduler === 'slurm' && remote.jobId !== undefined;
  const asking = askSlurm && subjects.some(inSlurm);
  // The queue is read first: what a job that has left it wrote is then complete.
  const queue = asking ? await readOwnJobs(host) : undefined;
  round.controllerDown = asking && queue === undefined;
  const rowsById = new Map(subjects.map(({ remote }) => [remote.jobId, [] as QueueRow[]]));
  for (const row of queue ?? []) rowsById.get(leaderId(row.id))?.push(row);

  const each = async (list: Subject[], step: (subject: Subject, index: number) => Promise<unknown>): Promise<void> => {
    await Promise.all(
      list.map((subject, i) => step(subject, i).catch((error) => round.errors.set(subject.dir, error))),
    );
  };
  const over: Subject[] = [];
  const snapshots = await look(host, subjects, false);
  await each(subjects, async (subject, index) => {
    const { dir, record, remote } = subject;
    const snapshot = snapshots[index];
    const status = parseStatus(snapshot.status, record.attempt);
    if (remote.jobId === undefined) {
      const found = recover(subject, status, snapshot.now);
      if (record.cancelRequested) await cancelOnHost(host, { ...record, ...found });
      return applyChanges(dir, record, found);
    }
    const rows = queue && inSlurm(subject) ? rowsById.get(remote.jobId) : undefined;
    subject.evidence = { status, rows, alive: snapshot.alive };
    const ended = isOver(record, subject.evidence);
    // Concluding reads the accounts, which is paced like the queue.
    if (ended && (asking || !inSlurm(subject))) return lagsBehind(subject) || over.push(subject);
    if (hasExited(record, status) || record.cancelRequested) round.awaitingSlurm.push(dir);
    // A workload's results appear whole.
    const ready = record.kind === 'job' && !record.sweep ? withoutUnsettled(snapshot) : snapshot;
    if ((await mirror(host, dir, remote, ready, record.sweep !== undefined)).changed) round.changed = true;
    if (ended) return;
    return applyChanges(dir, record, { ...judge(record, subject.evidence), remote: liveDetails(remote, rows) });
  });

  const jobIds = over.filter(inSlurm).map(({ remote }) => remote.jobId ?? '');
  const accounts = jobIds.length > 0 ? await readAccounting(host, jobIds) : undefined;
  const finals = await look(host, over, true);
  await each(over, (subject, index) => conclude(host, subject, finals[index], accounts));
  return round;
}

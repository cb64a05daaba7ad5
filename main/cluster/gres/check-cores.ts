import { type Checking, type Fix, type Severity, offeredFix, safeFix } from '../diagnostic';
import { formatRanges } from '../hostlist';
import { coreCount } from '../model';
import { atLeast } from '../release';
import { setValue } from '../syntax/edit';
import { listed } from '../syntax/hostlists';
import { type Pair, lastPair } from '../syntax/lexer';
import { idRange } from '../syntax/values';
import type { NodeKind } from './kinds';
import { type GresRecord, badCoresOutcome } from './records';

/** The Cores of one line, on one kind of node. */
interface Affinity {
  kind: NodeKind;
  pair: Pair;
  ids: number[];
  severity: Severity;
}

const coresPair = ({ statement }: GresRecord): Pair => lastPair(statement.pairs, 'Cores', 'CPUs')!;

function writeCores(pair: Pair, ids: number[], make: typeof safeFix): Fix {
  return make(`Write ${pair.key}=${formatRanges(ids)}`, setValue(pair, formatRanges(ids)));
}

function checkRange({ release, report }: Checking, { kind, pair, ids, severity }: Affinity): void {
  const { shape } = kind.line;
  const cores = coreCount(shape);
  const has = `${listed(kind.names)} has cores 0-${cores - 1}`;
  const outcome = badCoresOutcome(release);
  if (ids.at(-1)! >= cores * shape.threadsPerCore) {
    return report.add(severity, 'cores-range', pair, `${has}, but this goes up to ${ids.at(-1)}, so ${outcome}.`);
  }
  // Linux numbers the threads of core c as c, c + cores and so on. The intent is clear when each core is there whole.
  const folded = [...new Set(ids.map((id) => id % cores))];
  const isWhole = folded.length * shape.threadsPerCore === ids.length;
  const message = `${pair.key} counts cores, not threads: ${has}, so ${outcome}.`;
  report.add(severity, 'cores-as-threads', pair, message, isWhole ? writeCores(pair, folded, safeFix) : undefined);
}

function checkSockets(
  { release, report }: Checking,
  { kind, pair, ids, severity }: Affinity,
  socketsRedefined: boolean,
): void {
  const { shape } = kind.line;
  const { coresPerSocket } = shape;
  const isOneSocket =
    ids.length === coresPerSocket && ids[0]! % coresPerSocket === 0 && ids.at(-1)! - ids[0]! < ids.length;
  if (isOneSocket || ids.length === coreCount(shape)) return;
  const sockets = [...new Set(ids.map((id) => Math.floor(id / coresPerSocket)))];
  const whole = sockets.flatMap((socket) => idRange(socket * coresPerSocket, coresPerSocket));
  const isPartial = whole.length > ids.length;
  const since = isPartial ? '24.11' : '25.11';
  const isRefused = atLeast(release, since);
  const cause = isPartial
    ? `is not whole sockets of ${listed(kind.names)}, which have ${coresPerSocket} cores each`
    : `spans ${sockets.length} of the ${shape.sockets} sockets of ${listed(kind.names)}`;
  const drains = isRefused ? 'so the node drains' : `so from Slurm ${since} on the node drains`;
  const outcome = socketsRedefined ? `${drains}, unless it reports smaller sockets than its line gives` : drains;
  const isCertain = isRefused && !socketsRedefined && severity === 'error';
  const fix = isPartial ? writeCores(pair, whole, sockets.length === 1 && isCertain ? safeFix : offeredFix) : undefined;
  report.add(
    isCertain ? 'error' : 'warning',
    'cores-sockets',
    pair,
    `${pair.key}=${pair.value} ${cause}, ${outcome}.`,
    fix,
  );
}

/** `severity` is that of a fault, which is certain only where the line is known to reach these nodes. */
export function checkCores(
  checking: Checking,
  kind: NodeKind,
  record: GresRecord,
  severity: Severity,
  socketsRedefined: boolean,
): void {
  const { shape, stated } = kind.line;
  if (!record.cores || stated === 'nothing') return;
  const [pair, ids] = [coresPair(record), record.cores];
  if (ids.at(-1)! >= coreCount(shape)) checkRange(checking, { kind, pair, ids, severity });
  else if (stated === 'sockets') checkSockets(checking, { kind, pair, ids, severity }, socketsRedefined);
}

/** A GPU job gets only the cores near its GPUs, so it waits for good when it asks for more. */
export function checkReach({ report }: Checking, kind: NodeKind, gpus: GresRecord[]): void {
  if (gpus.length === 0 || kind.line.stated === 'nothing' || gpus.some(({ cores }) => !cores)) return;
  const cores = coreCount(kind.line.shape);
  const lists = [...new Set(gpus.map((record) => record.cores!))];
  if (lists.reduce((sum, ids) => sum + ids.length, 0) >= cores) return;
  const near = new Set(lists.flat()).size;
  const message = `Only ${near} of the ${cores} cores of ${listed(kind.names)} are near a GPU.`;
  report.info('cores-limit-jobs', coresPair(gpus[0]), `${message} A GPU job that asks for more may never start.`);
}

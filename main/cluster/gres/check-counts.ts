import { formatCount } from '../../support/units';
import { type Checking, type Fix, type Severity, offeredFix, placeOf } from '../diagnostic';
import { type Gres, isVectorEngine } from '../model';
import { formatGres } from '../slurm/node-gres';
import { nodePair } from '../slurm/nodes';
import { addPair, setValue } from '../syntax/edit';
import { listed } from '../syntax/hostlists';
import { lastPair } from '../syntax/lexer';
import { serves } from './devices';
import type { NodeKind } from './kinds';
import { type GresRecord, MAX_DEVICES, isShared } from './records';

/** What the two files say about one GRES name on one kind of node. */
export interface Comparison {
  kind: NodeKind;
  name: string;
  entries: Gres[];
  records: GresRecord[];
  isDetected: boolean;
  /** Of a disagreement. It is a warning when the lines may not be on these nodes at all. */
  severity: Severity;
  /** Why that is in doubt, as a sentence to append. */
  doubt?: string;
}

const total = (counted: { count: number }[]): number => counted.reduce((sum, { count }) => sum + count, 0);
const label = ({ name, type }: Pick<Gres, 'name' | 'type'>): string => (type === null ? name : `${name}:${type}`);

/** Rewrites the node line to what gres.conf has, where that suits all its nodes. */
function matchFix({ kind, name, records }: Comparison): Fix | undefined {
  const { line } = kind;
  if (records.length === 0 || kind.names.length < line.names.length) return undefined;
  const types = [...new Set(records.map(({ type }) => type))];
  const found = types.map((type) => ({ name, type, count: total(records.filter((record) => record.type === type)) }));
  const value = formatGres([...line.gres!.filter((entry) => entry.name !== name), ...found]);
  const pair = lastPair(line.statement.pairs, 'Gres');
  return offeredFix(
    `Write Gres=${value} in slurm.conf`,
    pair ? setValue(pair, value) : addPair(line.statement, 'Gres', value),
  );
}

/** A disagreement shows in both files, since either may be the wrong one. */
function disagree(checking: Checking, comparison: Comparison, code: string, text: string, record?: GresRecord): void {
  const { kind, severity } = comparison;
  if (checking.report.isFull(severity, code)) return;
  const at = lastPair(kind.line.statement.pairs, 'Gres') ?? kind.line.head;
  const message = `${listed(kind.names)}: ${text}${comparison.doubt ?? ''}`;
  const fix = severity === 'error' ? matchFix(comparison) : undefined;
  checking.report.add(severity, code, at, record ? `${message} See ${placeOf(record.statement)}.` : message, fix);
  if (record) checking.report.add(severity, code, record.statement, `${message} See ${placeOf(at)}.`, fix);
}

/** Whether the lines give exactly what the node declares. */
export function agrees({ entries, records }: Pick<Comparison, 'entries' | 'records'>): boolean {
  const isMet = (entry: Gres): boolean => total(records.filter((record) => serves(record, entry))) === entry.count;
  return total(entries) === total(records) && entries.every(isMet);
}

/** What follows when gres.conf has too few. Undefined when nothing does: Slurm makes up the rest, without files. */
function shortfallOf(
  { name, records, entries, isDetected }: Comparison,
  entry: Gres,
  own: GresRecord[],
): [Severity, string] | undefined {
  if (name === 'gpu') return isDetected && !isVectorEngine(entry.type) ? undefined : ['error', 'the node drains'];
  // What is made up must be all that there is of MPS or shards.
  if (isShared(name)) return own.length > 0 || entries.length > 1 ? ['error', 'slurmd will not start'] : undefined;
  if (records.some(({ files }) => files.length > 0)) return ['error', `jobs are given a ${name} that has no device`];
  return own.length > 0 ? ['warning', 'Slurm hands out more than gres.conf gives'] : undefined;
}

function doubted(comparison: Comparison, isCertain: boolean): Comparison {
  return isCertain ? comparison : { ...comparison, severity: 'warning' };
}

/** Returns the lines that no entry has yet taken or been mistaken for. */
function checkEntry(checking: Checking, comparison: Comparison, entry: Gres, unclaimed: GresRecord[]): GresRecord[] {
  const { name, records } = comparison;
  const own = records.filter((record) => serves(record, entry));
  const found = total(own);
  const counts = `slurm.conf has ${entry.count} ${label(entry)} and gres.conf has ${found || 'none'}`;
  if (found > entry.count) {
    const lost = formatCount(found - entry.count, 'is', 'are');
    const isDevice = own.some(({ files }) => files.length > 0) && !isShared(name);
    disagree(checking, doubted(comparison, isDevice), 'gres-count', `${counts}, so ${lost} never used.`, own.at(-1));
  }
  const shortfall = found < entry.count && shortfallOf(comparison, entry, own);
  if (!shortfall) return unclaimed;
  const other = found === 0 ? unclaimed.at(0) : undefined;
  const cause = other
    ? `slurm.conf has ${label(entry)} and gres.conf has ${label({ name, type: other.type })}`
    : counts;
  const blamed = doubted(comparison, shortfall[0] === 'error');
  disagree(checking, blamed, other ? 'gres-type' : 'gres-count', `${cause}, so ${shortfall[1]}.`, other ?? own.at(-1));
  return other ? unclaimed.filter(({ type }) => type !== other.type) : unclaimed;
}

export function checkCounts(checking: Checking, comparison: Comparison): void {
  const { report } = checking;
  const { kind, name, entries, records, isDetected, severity } = comparison;
  if (records.length > MAX_DEVICES || records.some(({ broken }) => broken)) return;
  const fileless = name === 'gpu' && !isDetected ? records.filter(({ files }) => files.length === 0) : [];
  for (const { statement } of fileless) {
    const outcome = entries.length > 0 ? 'Slurm drops it and the node drains' : 'Slurm drops it';
    report.add(severity, 'gres-no-file', statement, `A gpu needs File or AutoDetect, so ${outcome}. Add File=/dev/...`);
  }
  if (fileless.length > 0) return;

  const typed = records.find(({ type }) => type !== null);
  if (typed && entries[0]?.type === null && severity === 'error') {
    const message = `Gres has no type, so jobs cannot ask for ${name}:${typed.type} on ${listed(kind.names)}.`;
    const add = isVectorEngine(typed.type) ? 'warning' : 'info';
    report.add(add, 'gres-type-dropped', nodePair(kind.line, 'Gres')!, message, matchFix(comparison));
  }
  const used = isShared(name) ? records.filter((record) => entries.some((entry) => serves(record, entry))) : [];
  if (used.length > 1 && used.every(({ files }) => files.length === 0)) {
    report.add(
      severity,
      'gres-no-file',
      used[1].statement,
      `A second ${name} line needs File, or slurmd will not start.`,
    );
  }
  if (agrees(comparison)) return;
  let unclaimed = records.filter((record) => !entries.some((entry) => serves(record, entry)));
  for (const entry of entries) unclaimed = checkEntry(checking, comparison, entry, unclaimed);
  for (const record of unclaimed) {
    const text = `gres.conf has ${label({ name, type: record.type })} but slurm.conf has none, so it is never used.`;
    const isMadeUp = entries.length > 0 && (isDetected || isShared(name));
    disagree(checking, doubted(comparison, record.files.length > 0 && !isMadeUp), 'gres-undeclared', text, record);
  }
}

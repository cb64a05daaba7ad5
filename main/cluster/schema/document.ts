import { groupBy } from '../../support/collections';
import { type Checking, type Fix, type Span, excerpt, offeredFix, placeOf, safeFix } from '../diagnostic';
import { atLeast } from '../release';
import { lineEndOf, removePair, replace, setKey } from '../syntax/edit';
import { readIncluded } from '../syntax/includes';
import { type Pair, type Statement, lastPair } from '../syntax/lexer';
import { checkMeaning, checkType } from './check-value';
import { type FileScope, type Key, LINE_SCOPES, REFUSAL, type Scope, findKey, keysIn } from './keys';
import { checkRetired, isRetired } from './retired';
import { Settings } from './settings';
import { guess } from './slips';

/** A file and its Includes, with every key checked and given its usual spelling. */
export interface Document {
  present: boolean;
  /** False when part of it could not be read. */
  complete: boolean;
  settings: Settings;
  /** Lines of NodeName, PartitionName and other keys that may repeat, in order. */
  records: Statement[];
  /** The same, by their key. */
  recordsByKey: Map<string, Statement[]>;
}

const HOMES: [Scope, string][] = [
  ['slurm', 'on a line of its own in slurm.conf'],
  ['node', 'on a NodeName line of slurm.conf'],
  ['partition', 'on a PartitionName line'],
  ['device', 'after NodeName or Name in gres.conf'],
  ['cgroup', 'in cgroup.conf'],
  ['gres', 'at the start of its line'],
];

/** A blank ends a value, and so does the indent of a continued line. */
function reportBlank({ report }: Checking, list: Pair, rest: Span, refusal: string, isSure: boolean): void {
  const fix = (isSure ? safeFix : offeredFix)(
    'Remove the blank',
    replace({ ...rest, from: list.to, to: rest.from }, ''),
  );
  report.error('syntax', rest, `The list of ${list.key} has a blank in it, so ${refusal}.`, fix);
}

function checkStray(checking: Checking, statement: Statement, refusal: string): void {
  const { files, report } = checking;
  const stray = statement.stray!;
  const { text } = stray;
  const foreign = /[^ -~]/.exec(text)?.[0];
  const before = statement.pairs.findLast((pair) => pair.to <= stray.from);
  let [cause, fix] = [`"${excerpt(text)}" is not Key=value`, undefined as Fix | undefined];
  if (foreign !== undefined) {
    cause += ` (it holds the character U+${foreign.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')})`;
  } else if (/^include$/i.test(text) && stray.from > statement.from) {
    cause = 'Include must start in the first column';
    fix = safeFix('Remove the indent', replace({ ...statement, to: stray.from }, ''));
  } else if (/^[\w.]+=$/.test(text)) {
    cause = `${text} has no value`;
    fix = offeredFix(`Remove ${text}`, removePair(files, stray));
  } else if (before?.value.endsWith(',') || (before && text.startsWith(','))) {
    return reportBlank(checking, before, stray, refusal, !text.includes('='));
  } else if (before) {
    cause += ' (a value with blanks needs double quotes)';
  }
  report.error('syntax', stray, `${cause}, so ${refusal}.`, fix);
}

/** Finds a pair's key. A misspelt one is reported and then read as meant, so that one slip gives one diagnostic. */
function resolveKey({ release, report }: Checking, scope: Scope, pair: Pair, refusal: string): Key | undefined {
  let key = findKey(scope, pair.key);
  if (key?.added !== undefined && !atLeast(release, key.added)) {
    report.error('newer-key', pair, `${key.name} needs Slurm ${key.added}; on ${release}, ${refusal}.`);
  }
  if (!key && !report.isFull('error', 'unknown-key')) {
    const home = HOMES.find(([other]) => findKey(other, pair.key))?.[1];
    const names = keysIn(scope, release).map(({ name }) => name);
    const { meant, isSure } = (home ? undefined : guess(pair.key, names)) ?? {};
    const remedy = home ? ` It belongs ${home}.` : meant ? ` Did you mean ${meant}?` : '';
    const fix =
      meant === undefined ? undefined : (isSure ? safeFix : offeredFix)(`Write ${meant}`, setKey(pair, meant));
    report.error(
      'unknown-key',
      pair,
      `Slurm ${release} has no key ${excerpt(pair.key)} here, so ${refusal}.${remedy}`,
      fix,
    );
    if (isSure) key = findKey(scope, meant!);
  }
  // The mark keeps a key that does not belong here out of the later checks.
  pair.key = key?.name ?? `?${pair.key}`;
  return key;
}

function checkRepeat({ files, report }: Checking, earlier: Pair | undefined, pair: Pair): void {
  const isReadTwice = earlier?.file === pair.file && earlier.from === pair.from;
  if (!earlier || isReadTwice || report.isFull('warning', 'duplicate-key')) return;
  const message = `${pair.key} is set again here, which overrides ${excerpt(earlier.value)} at ${placeOf(earlier)}.`;
  // An included file may be included elsewhere too, where its setting is not a repeat.
  const fix =
    earlier.value === pair.value && earlier.file === pair.file
      ? safeFix('Remove the repeat', removePair(files, pair))
      : offeredFix('Remove the earlier one', removePair(files, earlier));
  report.warning('duplicate-key', pair, message, fix);
}

function checkRecord(checking: Checking, scope: Scope, { pairs }: Statement, refusal: string): void {
  const counting: Pair[] = [];
  for (let index = 1; index < pairs.length; index++) {
    const pair = pairs[index]!;
    const key = resolveKey(checking, scope, pair, refusal);
    if (!key) continue;
    checkType(checking, pair, key, refusal);
    const earlier = lastPair(counting, key.name);
    checkRepeat(checking, earlier, pair);
    counting[earlier ? counting.indexOf(earlier) : counting.length] = pair;
    if (pair.valueFrom > pair.keyTo + 1 && findKey(scope, /^(\w+)=/.exec(pair.value)?.[1] ?? '')) {
      const message = `${pair.key}= is empty, so it takes "${excerpt(pair.value)}" as its value.`;
      checking.report.warning('missing-value', pair, message);
    }
  }
  for (const pair of counting) checkMeaning(checking, scope, pair, refusal);
}

/** `slurm` is where fixes put what has moved from another file to slurm.conf. */
export function readDocument(checking: Checking, file: string, scope: FileScope, slurm?: Settings): Document {
  const { files, report } = checking;
  const settings = new Settings(files, file);
  if (!Object.hasOwn(files, file))
    return { present: false, complete: false, settings, records: [], recordsByKey: new Map() };
  const { statements, complete } = readIncluded(checking, file, scope);
  const refusal = REFUSAL[scope];
  const records: Statement[] = [];
  const retired: [Pair, Key][] = [];

  function readSetting(statement: Statement, pair: Pair, key: Key | undefined): void {
    if (!key) return;
    checkType(checking, pair, key, refusal);
    if (isRetired(key)) retired.push([pair, key]);
    if (key.type === 'repeated') return void records.push({ ...statement, head: pair, pairs: [pair] });
    checkRepeat(checking, settings.pair(key.name), pair);
    settings.pairs.set(key.name, pair);
  }

  for (const statement of statements) {
    if (statement.stray) checkStray(checking, statement, refusal);
    const { head } = statement;
    if (!head || (statement.stray && statement.stray.from < head.from)) continue;
    const key = resolveKey(checking, scope, head, refusal);
    const lineScope = key && LINE_SCOPES[scope][key.name];
    if (lineScope) {
      if (isRetired(key)) retired.push([head, key]);
      const before = report.calls;
      if (!statement.original?.isSound) checkRecord(checking, lineScope, statement, refusal);
      if (!statement.original) statement.isSound = report.calls === before && !statement.pairs.some(isUnknown);
      records.push(statement);
      continue;
    }
    readSetting(statement, head, key);
    const second = statement.pairs.at(1);
    if (key && second && head.value.endsWith(',') && !findKey(scope, second.key)) {
      reportBlank(checking, head, second, refusal, true);
    } else if (key && second) {
      const split = replace({ ...head, from: head.to, to: second.from }, lineEndOf(files[head.file]));
      const fix = findKey(scope, second.key) && safeFix(`Move ${second.key} to its own line`, split);
      report.error('one-key-per-line', second, `${head.key} must have its line to itself, so ${refusal}.`, fix);
      for (const pair of statement.pairs.slice(1)) {
        const other = findKey(scope, pair.key);
        if (other && other.type !== 'repeated') readSetting(statement, { ...pair, key: other.name }, other);
      }
    }
  }
  for (const pair of settings.pairs.values()) checkMeaning(checking, scope, pair, refusal);
  for (const [pair, key] of retired) {
    checkRetired(checking, pair, key, refusal, settings.pair(key.name) === pair ? (slurm ?? settings) : undefined);
  }
  return { present: true, complete, settings, records, recordsByKey: groupBy(records, ({ head }) => head!.key) };
}

export function recordsOf({ recordsByKey }: Document, key: string): Statement[] {
  return recordsByKey.get(key) ?? [];
}

/** A record, and the pairs that earlier DEFAULT lines give it. */
export interface Defaulted {
  statement: Statement;
  defaults: Pair[];
}

export function pairsOf({ statement, defaults }: Defaulted): Pair[] {
  return defaults.length === 0 ? statement.pairs : defaults.concat(statement.pairs);
}

export function* withDefaults(document: Document, key: string): Generator<Defaulted> {
  let defaults: Pair[] = [];
  for (const statement of recordsOf(document, key)) {
    const record = { statement, defaults };
    if (!isDefault(statement)) yield record;
    else
      defaults = [...new Map(pairsOf(record).flatMap((pair) => (isUnknown(pair) ? [] : [[pair.key, pair]]))).values()];
  }
}

export function isUnknown({ key }: Pair): boolean {
  return key.startsWith('?');
}

export function isDefault({ head }: Statement): boolean {
  return /^default$/i.test(head!.value);
}

import { type Checking, type Fix, excerpt, offeredFix, safeFix } from '../diagnostic';
import { atLeast } from '../release';
import { removePair, setValue } from '../syntax/edit';
import type { Pair } from '../syntax/lexer';
import * as values from '../syntax/values';
import { CHOICES, type Choices, TIME_KEYS, findWord, takes } from './choices';
import { type Key, type Scope, existsIn } from './keys';
import { guess } from './slips';

const MIB_PER_UNIT: Record<string, number> = { m: 1, g: 1024, t: 1024 ** 2 };
const MEMORY_KEY = /^(RealMemory|MemSpecLimit|TmpDisk|MinRAMSpace|(Def|Max)MemPer\w+)$/;
const SUCCESSORS = new Map([['select/cons_res', 'select/cons_tres']]);

function writeFix(pair: Pair, value: string, make = safeFix): Fix {
  return make(`Write ${pair.key}=${value}`, setValue(pair, value));
}

function checkInteger({ report }: Checking, pair: Pair, type: values.IntegerType, refusal: string): void {
  const { key, value } = pair;
  const number = values.parseInteger(value, type);
  const decimal = /^0\d+$/.test(value) ? String(Number(value)) : undefined;
  if (number !== undefined) {
    if (decimal === undefined || number === Number(decimal)) return;
    const message = `A leading zero makes ${key}=${value} octal, so Slurm reads it as ${number}.`;
    return report.warning('octal-number', pair, message, writeFix(pair, decimal, offeredFix));
  }
  const size = MEMORY_KEY.test(key) ? /^(\d+(?:\.\d+)?)([mgt])i?b?$/i.exec(value) : null;
  if (size) {
    const mebibytes = String(Math.floor(Number(size[1]) * MIB_PER_UNIT[size[2]!.toLowerCase()]!));
    const message = `${key} is a plain number of MiB and takes no unit, so ${refusal}. Write ${mebibytes}.`;
    return report.error('bad-number', pair, message, writeFix(pair, mebibytes));
  }
  const limit = type === 'uint64' ? '' : ` up to ${values.integerLimit(type)}`;
  const cause = decimal === undefined ? `is not a whole number${limit}` : 'is read as octal for its leading zero';
  const fix = decimal === undefined ? undefined : writeFix(pair, decimal);
  report.error('bad-number', pair, `${key}=${excerpt(value)} ${cause}, so ${refusal}.`, fix);
}

function checkWord(checking: Checking, pair: Pair, word: string, choices: Choices, refusal: string): void {
  const { files, release, report } = checking;
  if (takes(choices, word, release)) return;
  const known = findWord(choices, word);
  const severity = choices.fatal ? 'error' : 'warning';
  const consequence = choices.fatal ? refusal : 'it does not take effect';
  const rewritten = (replacement: string[]): string =>
    (choices.many ? values.parseList(pair.value) : [word])
      .flatMap((item) => (item === word ? replacement : item))
      .join(',');
  if (known?.removed !== undefined && atLeast(release, known.removed)) {
    const successor = SUCCESSORS.get(known.name);
    const rest = rewritten(successor ? [successor] : []);
    const removal = (choices.prefix ? offeredFix : safeFix)(`Remove ${pair.key}`, removePair(files, pair));
    const remedy = successor ? `Use ${successor}.` : 'Remove it.';
    const message = `Slurm ${known.removed} removed ${word}, so ${consequence}. ${remedy}`;
    return report.add(severity, 'removed-value', pair, message, rest ? writeFix(pair, rest) : removal);
  }
  if (known) {
    return report.add(
      severity,
      'newer-value',
      pair,
      `${word} needs Slurm ${known.added}; on ${release}, ${consequence}.`,
    );
  }
  if (report.isFull(severity, 'bad-value')) return;
  const names = choices.words.filter((choice) => existsIn(choice, release)).map(({ name }) => name);
  const full = choices.prefix && !word.includes('/') ? `${choices.prefix}/${word}` : word;
  const { meant, isSure } = guess(full, names) ?? {};
  const listed = names.length > 0 && names.length <= 10 ? ` It takes ${names.join(', ')}.` : '';
  const message = `"${excerpt(word)}" is not a value of ${pair.key}, so ${consequence}.`;
  const fix = meant === undefined ? undefined : writeFix(pair, rewritten([meant]), isSure ? safeFix : offeredFix);
  report.add(severity, 'bad-value', pair, message + (meant ? ` Did you mean ${meant}?` : listed), fix);
}

/** Slurm converts numbers and booleans as it parses, even where a later line overrides them. */
export function checkType(checking: Checking, pair: Pair, { type }: Key, refusal: string): void {
  const refuse = (code: string, expected: string): void =>
    checking.report.error(code, pair, `${pair.key}=${excerpt(pair.value)} is not ${expected}, so ${refusal}.`);
  if (type === 'string' || type === 'repeated') return;
  if (type === 'boolean') {
    if (values.parseBoolean(pair.value) === undefined) refuse('bad-value', 'yes or no');
  } else if (type === 'float') {
    if (!values.isFloat(pair.value)) refuse('bad-number', 'a number');
  } else {
    checkInteger(checking, pair, type, refusal);
  }
}

/** Slurm interprets words and times only in the pair that counts. */
export function checkMeaning(checking: Checking, scope: Scope, pair: Pair, refusal: string): void {
  const choices = CHOICES[scope]?.[pair.key];
  if (choices) {
    const words = choices.many ? new Set(values.parseList(pair.value)) : [pair.value];
    checking.budget.spend(choices.many ? pair.value.length ** 2 / 1000 : 0);
    for (const word of words) checkWord(checking, pair, word, choices, refusal);
  } else if (pair.key === 'SuspendTime' && (parseInt(pair.value) < -1 || parseInt(pair.value) >= 2 ** 32)) {
    checking.report.error('bad-time', pair, `SuspendTime=${excerpt(pair.value)} is out of range, so ${refusal}.`);
  } else if (TIME_KEYS.has(pair.key) && values.parseMinutes(pair.value) === undefined) {
    const message = `${pair.key}=${excerpt(pair.value)} is not a time, so ${refusal}.`;
    checking.report.error('bad-time', pair, `${message} Write minutes, HH:MM:SS, D-HH:MM:SS or INFINITE.`);
  }
}

import { UserError } from '../support/errors';
import { formatCount } from '../support/units';
import { excerpt } from './diagnostic';

/** Slurm's own limit on one range. */
const MAX_RANGE = 65_536;
export const MAX_HOSTS = 262_144;
const MAX_BRACKETS = 16;
const MAX_NAME = 1024;

export class HostlistError extends UserError {
  override name = 'HostlistError';
}

interface Range {
  low: number;
  high: number;
  width: number;
}

/** Literal text and bracketed ranges in turn. */
type Pattern = (string | Range[])[];

function parseRange(text: string): Range {
  const match = /^\s*(\d{1,15})(?:-(\d{1,15}))?$/.exec(text);
  if (!match) throw new HostlistError(`"${excerpt(text)}" is not a number or a range such as 01-16.`);
  const low = Number(match[1]);
  const high = Number(match[2] ?? low);
  if (low > high) throw new HostlistError(`The range ${text} runs backwards. Write its lower bound first.`);
  if (high - low >= MAX_RANGE) {
    throw new HostlistError(`The range ${text} is over Slurm's limit of ${formatCount(MAX_RANGE, 'name')}. Split it.`);
  }
  return { low, high, width: match[1]!.length };
}

function parsePattern(text: string): Pattern {
  if (text.length <= MAX_NAME && !/[[\]]/.test(text)) return [text];
  const parts = text.split(/\[([^[\]]*)\]/);
  if (parts.length > 2 * MAX_BRACKETS + 1) {
    throw new HostlistError(`A name may have at most ${MAX_BRACKETS} pairs of brackets.`);
  }
  return parts.map((part, index) => {
    if (index % 2 === 1) return part.split(',').map(parseRange);
    if (/[[\]]/.test(part)) throw new HostlistError('Its brackets do not pair up.');
    if (part.length > MAX_NAME) throw new HostlistError(`A name may have at most ${MAX_NAME} characters.`);
    return part;
  });
}

/** The items of a list, whose separators count only outside brackets. */
export function splitHostlist(text: string): string[] {
  return text.match(/(?:\[[^\]]*\]?|[^,\s[]+)+/g) ?? [];
}

function sizeOf(pattern: Pattern): number {
  let size = 1;
  for (const part of pattern) {
    if (typeof part !== 'string') size *= part.reduce((sum, { low, high }) => sum + high - low + 1, 0);
  }
  return size;
}

function numbersOf({ low, high, width }: Range): string[] {
  return Array.from({ length: high - low + 1 }, (_, offset) => String(low + offset).padStart(width, '0'));
}

function namesOf(pattern: Pattern): string[] {
  if (pattern.length === 1) return pattern as string[];
  return pattern.reduce<string[]>(
    (stems, part, index) => {
      if (typeof part === 'string') return part === '' ? stems : stems.map((stem) => stem + part);
      const numbers = part.flatMap(numbersOf);
      // In Slurm's order the last bracket counts fastest, then the first, the second and so on.
      if (index === pattern.length - 2) return stems.flatMap((stem) => numbers.map((number) => stem + number));
      return numbers.flatMap((number) => stems.map((stem) => stem + number));
    },
    [''],
  );
}

/** The names in a list such as "a[01-04,9],b7". They are counted before any is made. */
export function expandHostlist(text: string, limit = MAX_HOSTS): string[] {
  const patterns = splitHostlist(text).map(parsePattern);
  const size = patterns.reduce((sum, pattern) => sum + sizeOf(pattern), 0);
  if (size > limit) {
    throw new HostlistError(
      `The list has ${formatCount(size, 'name')}; the limit is ${limit.toLocaleString('en-US')}.`,
    );
  }
  return patterns.flatMap(namesOf);
}

/** A short list that expands to `names`, in their order. */
export function compressHostlist(names: Iterable<string>): string {
  const groups: { prefix: string; ranges: Range[] }[] = [];
  for (const name of names) {
    const digits = /\d{1,15}$/.exec(name)?.[0];
    if (digits === undefined) {
      groups.push({ prefix: name, ranges: [] });
      continue;
    }
    const prefix = name.slice(0, -digits.length);
    const group = groups.at(-1);
    const last = group?.prefix === prefix ? group.ranges.at(-1) : undefined;
    const range = { low: Number(digits), high: Number(digits), width: digits.length };
    if (!last) groups.push({ prefix, ranges: [range] });
    else if (String(last.high + 1).padStart(last.width, '0') === digits && range.low - last.low < MAX_RANGE)
      last.high++;
    else group!.ranges.push(range);
  }
  const written = ({ low, high, width }: Range): string =>
    (low === high ? [low] : [low, high]).map((bound) => String(bound).padStart(width, '0')).join('-');
  return groups
    .map(({ prefix, ranges }) => {
      const numbers = ranges.map(written).join(',');
      return /[,-]/.test(numbers) ? `${prefix}[${numbers}]` : prefix + numbers;
    })
    .join(',');
}

/** Ascending numbers as "0-3,8". */
export function formatRanges(numbers: number[]): string {
  return compressHostlist(numbers.map(String)).replace(/[[\]]/g, '');
}

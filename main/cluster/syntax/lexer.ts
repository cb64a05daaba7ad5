import type { Span } from '../diagnostic';
import { Repeat } from './repeat';

/** One Key=value. The value's text, with its quotes, runs from `valueFrom` to `to`. */
export interface Pair extends Span {
  /** As written, until the key check gives it its usual spelling. */
  key: string;
  value: string;
  keyTo: number;
  valueFrom: number;
}

/** One line, or several joined by backslashes. `end` is past its comment and line end. */
export interface Statement extends Span {
  end: number;
  pairs: Pair[];
  /** The first of the pairs. */
  head?: Pair;
  /** The first line that says the same of other nodes. */
  original?: Statement;
  /** Set once its keys and values have passed their checks. */
  isSound?: boolean;
  /** The path of an Include. */
  include?: string;
  /** The first text that is not a pair. */
  stray?: Span & { text: string };
}

/** A line as Slurm matches it. `origins` has each character's offset, where backslashes have moved any. */
interface LogicalLine {
  content: string;
  origins?: number[];
  /** Where each continued line starts. */
  breaks: number[];
  end: number;
}

// Slurm's blanks are ASCII only, so \s would hide a pasted no-break space.
const EQUALS = /[ \t-\r]*[-*+/]?=[ \t-\r]*(?=[^ \t-\r])/y;
const QUOTED = /"[^"]*"(?![^ \t-\r])/y;
const INCLUDE = /^include[ \t]+([^ \t-\r]+)/i;
const IN_KEY = Array.from({ length: 128 }, (_, code) => /[\w.]/.test(String.fromCharCode(code)));
/** The start of a line with no backslash, whose rest may repeat another's. */
const NODE_NAMES = /NodeName=[^ \t-\r"#\\]+(?=[ \t][^\\\n]*\n)/iy;
const NO_BREAKS: number[] = [];

function isBlank(code: number): boolean {
  return code === 32 || (code >= 9 && code <= 13);
}

function endOfWord(text: string, from: number): number {
  while (from < text.length && !isBlank(text.charCodeAt(from))) from++;
  return from;
}

function endOfKey(text: string, from: number): number {
  while (from < text.length && IN_KEY[text.charCodeAt(from)]) from++;
  return from;
}

/** Where the value starts that follows the key at `keyEnd`, or -1. */
function startOfValue(text: string, keyEnd: number): number {
  const isTight = text[keyEnd] === '=' && keyEnd + 1 < text.length && !isBlank(text.charCodeAt(keyEnd + 1));
  return isTight ? keyEnd + 1 : endOf(EQUALS, text, keyEnd);
}

/** Where a match that starts at `from` ends, or -1. */
function endOf(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.test(text) ? pattern.lastIndex : -1;
}

function sliceOr(same: string | undefined, text: string, from: number, to: number): string {
  return same?.length === to - from && text.startsWith(same, from) ? same : text.slice(from, to);
}

function lineEnd(text: string, from: number): number {
  const newline = text.indexOf('\n', from);
  return newline < 0 ? text.length : newline + 1;
}

function joinEscapedLines(text: string, from: number): LogicalLine {
  const origins: number[] = [];
  const breaks: number[] = [];
  let end = lineEnd(text, from);
  for (let at = from; at < end && text[at] !== '#'; at++) {
    if (text[at] === '\\') {
      let next = at + 1;
      while (next < end && isBlank(text.charCodeAt(next))) next++;
      if (next === end || (text[next] === '#' && next > at + 1)) {
        breaks.push(end);
        at = end - 1;
        end = lineEnd(text, end);
        continue;
      }
      at++;
    }
    origins.push(at);
  }
  return { content: origins.map((at) => text[at]).join(''), origins, breaks, end };
}

function logicalLine(text: string, from: number): LogicalLine {
  const end = lineEnd(text, from);
  const physical = text.slice(from, end);
  if (physical.includes('\\')) return joinEscapedLines(text, from);
  const comment = physical.indexOf('#');
  return { content: comment < 0 ? physical : physical.slice(0, comment), breaks: NO_BREAKS, end };
}

function readStatement(
  logical: LogicalLine,
  file: string,
  firstLine: number,
  start: number,
  previous?: Statement,
): Statement | undefined {
  const { content, origins, breaks, end } = logical;
  const offset = (index: number): number => (origins ? origins[index]! : start + index);
  const statement: Statement = {
    file,
    line: firstLine,
    from: start,
    to: start,
    end,
    pairs: [],
    head: undefined,
    isSound: false,
  };
  let at = 0;
  let joined = 0;

  const include = INCLUDE.exec(content);
  if (include) {
    at = include[0].length;
    statement.include = include[1];
    statement.to = offset(at - 1) + 1;
  }
  for (; at < content.length; at++) {
    if (isBlank(content.charCodeAt(at))) continue;
    const from = offset(at);
    while (joined < breaks.length && breaks[joined]! <= from) joined++;
    const line = firstLine + joined;
    const keyEnd = include ? at : endOfKey(content, at);
    const valueAt = keyEnd === at ? -1 : startOfValue(content, keyEnd);
    const quoteEnd = valueAt >= 0 && content[valueAt] === '"' ? endOf(QUOTED, content, valueAt) : -1;
    const next = quoteEnd < 0 ? endOfWord(content, Math.max(at, valueAt)) : quoteEnd;
    const to = (statement.to = offset(next - 1) + 1);
    if (valueAt < 0) {
      statement.stray ??= { file, line, from, to, text: content.slice(at, next) };
    } else {
      // Generated files repeat the line before, and sharing its strings halves the memory.
      const like: Pair | undefined = previous?.pairs[statement.pairs.length];
      const key = sliceOr(like?.key, content, at, keyEnd);
      const quote = quoteEnd < 0 ? 0 : 1;
      const value = sliceOr(like?.value, content, valueAt + quote, next - quote);
      statement.pairs.push({
        file,
        line,
        from,
        to,
        key,
        value,
        keyTo: offset(keyEnd - 1) + 1,
        valueFrom: offset(valueAt),
      });
    }
    at = next;
  }
  // A grown array keeps spare room, and a copy does not.
  statement.pairs = statement.pairs.slice();
  statement.head = statement.pairs[0];
  return statement.to > start ? statement : undefined;
}

/** The pair that NODE_NAMES has matched. */
function namesPair(text: string, { file, line, from, to }: Span): Pair {
  const keyTo = from + 'NodeName'.length;
  const key = sliceOr('NodeName', text, from, keyTo);
  return { file, line, from, to, key, value: text.slice(keyTo + 1, to), keyTo, valueFrom: keyTo + 1 };
}

/** Splits slurm.conf, gres.conf or cgroup.conf as Slurm does. The text itself stays the only copy of the file. */
export function* lex(text: string, file: string): Generator<Statement> {
  let line = 1;
  let previous: Statement | undefined;
  const originals = new Map<string | undefined, Statement>();
  for (let from = text.startsWith('\uFEFF') ? 1 : 0; from < text.length;) {
    const to = endOf(NODE_NAMES, text, from);
    const rest = to < 0 ? undefined : text.slice(to, lineEnd(text, to));
    const original = originals.get(rest);
    if (original) {
      const end = to + rest!.length;
      yield new Repeat(text, namesPair(text, { file, line, from, to }), end, original);
      [line, from] = [line + 1, end];
      continue;
    }
    const logical = logicalLine(text, from);
    const statement = readStatement(logical, file, line, from, previous);
    if (statement) yield (previous = statement);
    if (statement && rest && !statement.stray) originals.set(rest, statement);
    line += 1 + logical.breaks.length;
    from = logical.end;
  }
}

/** The pair that counts: the last with one of these keys. */
export function lastPair(pairs: Pair[], key: string, alias?: string): Pair | undefined {
  for (let index = pairs.length - 1; index >= 0; index--) {
    if (pairs[index]!.key === key) return pairs[index];
  }
  return alias === undefined ? undefined : lastPair(pairs, alias);
}

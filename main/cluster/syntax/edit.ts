import type { Span, TextEdit } from '../diagnostic';
import type { ConfigFiles } from '../model';
import type { Pair } from './lexer';

export function replace({ file, from, to }: Omit<Span, 'line'>, insert: string): TextEdit {
  return { file, from, to, insert };
}

function formatValue(value: string): string {
  const escaped = value.replace(/[#\\]/g, '\\$&');
  return value === '' || /\s/.test(value) ? `"${escaped}"` : escaped;
}

export function setValue({ file, valueFrom, to }: Pair, value: string): TextEdit {
  return { file, from: valueFrom, to, insert: formatValue(value) };
}

export function setKey({ file, from, keyTo }: Pair, key: string): TextEdit {
  return { file, from, to: keyTo, insert: key };
}

export function addPair({ file, to }: Span, key: string, value: string): TextEdit {
  return { file, from: to, to, insert: ` ${key}=${formatValue(value)}` };
}

/** Takes the blank before the pair too, or its whole line when nothing else is on it. */
export function removePair(files: ConfigFiles, { file, from, to }: Span): TextEdit {
  const text = files[file]!;
  const start = text.lastIndexOf('\n', from) + 1;
  const rest = /[ \t\r]*(\n|$)/y;
  rest.lastIndex = to;
  const isContinuation = /\\\s*$/.test(text.slice(Math.max(0, start - 80), start));
  if (text.slice(start, from).trim() === '' && !isContinuation && rest.test(text)) {
    return { file, from: start, to: rest.lastIndex, insert: '' };
  }
  if (from === start) return { file, from, to: text[to] === ' ' ? to + 1 : to, insert: '' };
  return { file, from: text[from - 1] === ' ' ? from - 1 : from, to, insert: '' };
}

export function lineEndOf(text = ''): string {
  return text[text.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
}

/** Adds a line at the end of a file, which is created if need be. */
export function appendLine(files: ConfigFiles, file: string, line: string): TextEdit {
  const text = files[file] ?? '';
  const newline = lineEndOf(text);
  const opening = text === '' || text.endsWith('\n') ? '' : newline;
  return { file, from: text.length, to: text.length, insert: opening + line + newline };
}

/** Everything outside the edits, which must not overlap, stays as it is. */
export function applyEdits(files: ConfigFiles, edits: TextEdit[]): ConfigFiles {
  const edited = { ...files };
  const ordered = edits.toSorted((a, b) => a.from - b.from || a.to - b.to);
  for (const file of new Set(edits.map((edit) => edit.file))) {
    const text = files[file] ?? '';
    let [result, kept] = ['', 0];
    for (const edit of ordered) {
      if (edit.file !== file) continue;
      result += text.slice(kept, edit.from) + edit.insert;
      kept = edit.to;
    }
    edited[file] = result + text.slice(kept);
  }
  return edited;
}

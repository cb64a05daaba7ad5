import { join, quote, split } from 'shlex';
import type { Field } from '../../main/api/jobs';

type Kind = Field['kind'];

const entriesOf = (value: unknown): [string, unknown][] => Object.entries(value as object);
const listOf = (value: unknown): string[] => [value].flat().map(String);

// A comma inside one of a parameter's values has a backslash before it.
const joinValues = (values: string[]): string => values.map((value) => value.replaceAll(',', '\\,')).join(',');
const splitValues = (text: string): string[] => text.split(/(?<!\\),/).map((value) => value.replaceAll('\\,', ','));

/** A value of the job file as its field shows it. */
export function formatValue(kind: Kind, value: unknown): string {
  if (value === undefined || value === null) return '';
  if (kind === 'words') return join(listOf(value));
  if (kind === 'lines') return listOf(value).join('\n');
  if (typeof value !== 'object') return String(value);
  if (kind !== 'pairs' && kind !== 'sweep') return JSON.stringify(value);
  return entriesOf(value)
    .map(([name, item]) => `${name}=${quote(kind === 'sweep' ? joinValues(listOf(item)) : String(item))}`)
    .join(' ');
}

function parseWords(text: string): string[] {
  try {
    return split(text);
  } catch {
    throw new Error('A quote is not closed.');
  }
}

function parsePairs(text: string, read: (value: string) => unknown): object {
  const pairs = parseWords(text).map((word) => {
    const at = word.indexOf('=');
    if (at < 1) throw new Error(`Write "${word}" as NAME=VALUE.`);
    return [word.slice(0, at), read(word.slice(at + 1))];
  });
  return Object.fromEntries(pairs);
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error('Write it as JSON, such as [1, 2].');
  }
}

/** The value that a field's text stands for; undefined removes the key. Throws what is wrong with the text. */
export function parseValue({ kind, options }: Pick<Field, 'kind' | 'options'>, text: string): unknown {
  if (text.trim() === '') return undefined;
  if (kind === 'number') return Number.isFinite(Number(text)) ? Number(text) : text.trim();
  if (kind === 'choice') return options?.find((option) => String(option) === text) ?? text;
  if (kind === 'flag') return true;
  if (kind === 'words') return parseWords(text);
  if (kind === 'lines') return text.split('\n').flatMap((line) => line.trim() || []);
  if (kind === 'pairs') return parsePairs(text, String);
  if (kind === 'sweep') return parsePairs(text, splitValues);
  return kind === 'json' ? parseJson(text) : text;
}

export function valueAt(values: unknown, path: string[]): unknown {
  return path.reduce((value, key) => (value as Record<string, unknown> | undefined)?.[key], values);
}

import type { CompletionContext, CompletionResult } from '@codemirror/autocomplete';
import { StreamLanguage, type StringStream } from '@codemirror/language';
import { EditorState, type Extension } from '@codemirror/state';
import { type Tooltip, hoverTooltip } from '@codemirror/view';
import type { Term, Vocabulary } from '../../main/api/clusters';

/** What the editor knows at the moment it is asked. */
export interface Language {
  vocabulary?: Vocabulary;
  /** Undefined for a file that is not one of Slurm's. */
  scope?: 'slurm' | 'gres' | 'cgroup';
}

function token(stream: StringStream): string | null {
  if (stream.eatSpace()) return null;
  if (stream.match(/^#.*/)) return 'comment';
  if (stream.sol() && stream.match(/^include\b/i)) return 'keyword';
  if (stream.match(/^=>?/)) return 'meta';
  if (stream.match(/^[\w.]+(?=\s*=(?!>))/)) return 'propertyName';
  if (stream.match(/^"[^"#]*"/)) return 'string';
  if (stream.match(/^\d+(?=\s|$)/)) return 'number';
  if (!stream.match(/^[^\s#]+/)) stream.next();
  return null;
}

const named = (terms: Term[], name: string): Term | undefined =>
  terms.find((term) => term.name.toLowerCase() === name.toLowerCase());

/** The keys that may stand at a position, which depend on the first key of its line. */
function termsAt(state: EditorState, position: number, { vocabulary, scope }: Language): Term[] {
  if (!vocabulary || !scope) return [];
  let line = state.doc.lineAt(position);
  while (line.number > 1 && /\\\s*$/.test(state.doc.line(line.number - 1).text)) line = state.doc.line(line.number - 1);
  const before = state.sliceDoc(line.from, position);
  if (before.includes('#')) return [];
  const first = /^\s*(\w+)\s*=/.exec(before)?.[1];
  if (first === undefined) return vocabulary[scope];
  const opened = named(vocabulary[scope], first)?.opens;
  return opened ? vocabulary[opened] : [];
}

function complete(context: CompletionContext, language: Language): CompletionResult | null {
  const pair = context.matchBefore(/\w+=\S*/);
  if (pair) {
    const values = named(termsAt(context.state, pair.from, language), pair.text.split('=')[0])?.values ?? [];
    return { from: context.matchBefore(/[^\s=,]*/)!.from, options: values.map((label) => ({ label })) };
  }
  const word = context.matchBefore(/\w*/)!;
  if (word.text === '' && !context.explicit) return null;
  const terms = termsAt(context.state, word.from, language);
  const options = terms.map(({ name, help }) => ({ label: name, apply: `${name}=`, info: help || undefined }));
  return { from: word.from, options, validFor: /^\w*$/ };
}

function explain(state: EditorState, position: number, language: Language): Tooltip | null {
  const word = state.wordAt(position);
  if (!word || !/^\s*=/.test(state.sliceDoc(word.to, word.to + 8))) return null;
  const term = named(termsAt(state, word.from, language), state.sliceDoc(word.from, word.to));
  if (!term) return null;
  const element = (tag: string, textContent: string, className = ''): HTMLElement =>
    Object.assign(document.createElement(tag), { textContent, className });
  const dom = element('div', '', 'padded');
  const values = term.values.length > 12 ? '' : term.values.join(', ');
  dom.append(element('strong', term.name), element('p', term.help), element('p', values || term.detail, 'muted'));
  return { pos: word.from, end: word.to, above: true, create: () => ({ dom }) };
}

/** Colours, completion and hover help for Slurm's files. */
export function confLanguage(current: () => Language): Extension {
  const autocomplete = (context: CompletionContext): CompletionResult | null => complete(context, current());
  return [
    StreamLanguage.define({ token, languageData: { commentTokens: { line: '#' } } }),
    EditorState.languageData.of(() => [{ autocomplete }]),
    hoverTooltip(({ state }, position) => explain(state, position, current())),
  ];
}

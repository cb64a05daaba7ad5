import { autocompletion } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from '@codemirror/language';
import { shell } from '@codemirror/legacy-modes/mode/shell';
import { lintGutter, lintKeymap } from '@codemirror/lint';
import { searchKeymap } from '@codemirror/search';
import { EditorState, type Extension } from '@codemirror/state';
import { EditorView, drawSelection, highlightSpecialChars, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';

/** To the shell a directive is a comment, but it is what a batch script is read for. */
const batchScript: typeof shell = {
  ...shell,
  token: (stream, state) => (stream.sol() && stream.match(/^#SBATCH\b.*/) ? 'keyword' : shell.token(stream, state)),
};

const LANGUAGES = { yaml, shell: (): Extension => StreamLanguage.define(batchScript) };

export type Language = keyof typeof LANGUAGES;

export interface EditorDiagnostic {
  /** Counted from 1. */
  line: number;
  /** Offsets into the text. Without them, the whole line is marked. */
  span?: { from: number; to: number };
  severity: 'error' | 'warning' | 'info';
  message: string;
  fixes?: { title: string; apply(): void }[];
}

const highlighting = HighlightStyle.define([
  { tag: [tags.comment, tags.meta], color: 'var(--muted)' },
  { tag: [tags.keyword, tags.propertyName, tags.attributeName], color: 'var(--accent)' },
  { tag: tags.string, color: 'var(--good)' },
  { tag: [tags.number, tags.bool, tags.atom, tags.definition(tags.variableName)], color: 'var(--warning)' },
]);

const panel = { background: 'var(--surface)', color: 'var(--text)', border: '1px solid var(--border)' };

const theme = EditorView.theme({
  '&': { position: 'absolute !important', inset: '0', padding: '1px' },
  '&.cm-focused': { outline: '1px solid var(--accent)', outlineOffset: '-1px' },
  '.cm-scroller': { font: '12px/1.6 var(--mono)' },
  '.cm-gutters': { background: 'var(--background)', color: 'var(--muted)', border: 'none' },
  '.cm-cursor': { borderColor: 'var(--text)' },
  '.cm-selectionBackground': { background: 'var(--selected) !important' },
  '.cm-tooltip': { ...panel, maxWidth: '520px', fontFamily: 'var(--font)' },
  '.cm-panels': panel,
  '.cm-button': panel,
  '.cm-textfield': { ...panel, background: 'var(--background)' },
  '.cm-diagnosticAction': { background: 'var(--accent)', color: 'var(--on-accent)' },
  '.cm-tooltip-autocomplete ul li[aria-selected]': { background: 'var(--selected)', color: 'var(--text)' },
});

export function editorSetup(options: {
  label: string;
  language?: Language;
  readonly?: boolean;
  wrap?: boolean;
}): Extension {
  return [
    options.readonly ? EditorState.readOnly.of(true) : [history(), autocompletion(), lintGutter()],
    options.language ? LANGUAGES[options.language]() : [],
    options.wrap ? EditorView.lineWrapping : [],
    lineNumbers(),
    drawSelection(),
    highlightSpecialChars(),
    syntaxHighlighting(highlighting),
    keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
    EditorView.contentAttributes.of({ 'aria-label': options.label, tabindex: '0' }),
    theme,
  ];
}

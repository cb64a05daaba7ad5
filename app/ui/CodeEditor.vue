<script setup lang="ts">
import { isolateHistory, redo, undo } from '@codemirror/commands';
import { setDiagnostics, type Diagnostic } from '@codemirror/lint';
import { EditorState, type Extension, type Text } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { onMounted, onScopeDispose, useTemplateRef, watch } from 'vue';
import { editorSetup, type EditorDiagnostic, type Language } from './editor-setup';

const props = defineProps<{
  label: string;
  language?: Language;
  readonly?: boolean;
  wrap?: boolean;
  diagnostics?: readonly EditorDiagnostic[];
  extensions?: Extension;
  /** Each document keeps its own undo history and cursor. */
  documentId?: string;
}>();
/** A change from outside is one undoable edit. A text whose lines all end in CRLF keeps them. */
const text = defineModel<string>({ required: true });
const emit = defineEmits<{ cursor: [line: number] }>();

const host = useTemplateRef('host');
const parked = new Map<string | undefined, EditorState>();
let view: EditorView;

function lineBreakOf(content: string): string {
  return content.includes('\r\n') && !/(?<!\r)\n/.test(content) ? '\r\n' : '\n';
}

function createState(): EditorState {
  const listener = EditorView.updateListener.of(({ docChanged, selectionSet, state }) => {
    if (docChanged) text.value = state.sliceDoc();
    if (selectionSet) emit('cursor', state.doc.lineAt(state.selection.main.head).number);
  });
  const lineBreaks = [
    EditorState.lineSeparator.of(lineBreakOf(text.value)),
    EditorView.clipboardInputFilter.of((pasted, state) => pasted.replace(/\r?\n/g, state.lineBreak)),
  ];
  const extensions = [props.extensions ?? [], editorSetup(props), lineBreaks, listener];
  return EditorState.create({ doc: text.value, extensions });
}

/** Replaces only what differs, so that the cursor and the scroll position stay. */
function adopt(content: string): void {
  if (content === view.state.sliceDoc()) return;
  if (lineBreakOf(content) !== view.state.lineBreak) return view.setState(createState());
  const next = view.state.toText(content);
  const [before, after] = [view.state.doc.toString(), next.toString()];
  const shortest = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shortest && before[head] === after[head]) head++;
  while (tail < shortest - head && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const changes = { from: head, to: before.length - tail, insert: next.slice(head, after.length - tail) };
  view.dispatch({ changes, annotations: isolateHistory.of('full') });
}

function lineOf(line: number): ReturnType<Text['line']> {
  return view.state.doc.line(Math.min(Math.max(line, 1), view.state.doc.lines));
}

function rangeOf({ line, span }: EditorDiagnostic): { from: number; to: number } {
  const whole = lineOf(line);
  // The editor counts a CRLF as one character.
  const skipped = (whole.number - 1) * (view.state.lineBreak.length - 1);
  const from = Math.max(whole.from, (span?.from ?? 0) - skipped);
  const to = Math.min(whole.to, (span?.to ?? 0) - skipped);
  return from < to ? { from, to } : whole;
}

function showDiagnostics(): void {
  const marks = props.diagnostics?.map((diagnostic): Diagnostic => {
    const { severity, message, fixes } = diagnostic;
    const { from, to } = rangeOf(diagnostic);
    return { from, to, severity, message, actions: fixes?.map(({ title, apply }) => ({ name: title, apply })) };
  });
  view.dispatch(setDiagnostics(view.state, marks ?? []));
}

onMounted(() => {
  view = new EditorView({ state: createState(), parent: host.value! });
  showDiagnostics();
  watch([() => props.documentId, text], ([id, content], [previous]) => {
    if (id !== previous) {
      parked.set(previous, view.state);
      view.setState(parked.get(id) ?? createState());
    }
    adopt(content);
  });
  watch([() => props.diagnostics, () => props.documentId], showDiagnostics, { flush: 'post' });
});
onScopeDispose(() => view?.destroy());

defineExpose({
  goToLine(line: number, focus = true): void {
    const { from } = lineOf(line);
    view.dispatch({ selection: { anchor: from }, effects: EditorView.scrollIntoView(from, { y: 'center' }) });
    if (focus) view.focus();
  },
  undo: (): boolean => undo(view),
  redo: (): boolean => redo(view),
});
</script>

<template>
  <div ref="host" class="editor grow" />
</template>

<style scoped>
.editor {
  position: relative;
}
</style>

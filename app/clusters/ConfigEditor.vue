<script setup lang="ts">
import { computed, nextTick, useTemplateRef } from 'vue';
import type { ConfigFiles, Diagnostic, Fix } from '../../main/api/clusters';
import CodeEditor from '../ui/CodeEditor.vue';
import UiChoice from '../ui/UiChoice.vue';
import { api } from '../ui/api';
import { useQuery } from '../ui/use-query';
import { type Language, confLanguage } from './conf-language';

const props = defineProps<{
  dir: string;
  files: ConfigFiles;
  changed: string[];
  diagnostics: Diagnostic[];
  release?: string;
}>();
const file = defineModel<string>('file', { required: true });
const emit = defineEmits<{ edit: [files: ConfigFiles]; fix: [fix: Fix]; cursor: [line: number] }>();

const MAIN_FILES = ['slurm.conf', 'gres.conf', 'cgroup.conf', 'vehca.conf'];

const editor = useTemplateRef('editor');
const vocabulary = useQuery((signal) => api.clusters.vocabulary({ release: props.release }, { signal })).data;

function scopeOf(name: string): Language['scope'] {
  if (/(vehca\.conf|\.sh|\.yaml)$/.test(name)) return undefined;
  return /gres[^/]*$/.test(name) ? 'gres' : /cgroup[^/]*$/.test(name) ? 'cgroup' : 'slurm';
}
const extensions = confLanguage(() => ({ vocabulary: vocabulary.value, scope: scopeOf(file.value) }));

const labelOf = (name: string): string => (props.changed.includes(name) ? `${name} •` : name);
const mainFiles = computed(() => MAIN_FILES.map((name) => ({ value: name, label: labelOf(name) })));
const otherFiles = computed(() =>
  [...new Set([...Object.keys(props.files), 'slipway.yaml'])].filter((name) => !MAIN_FILES.includes(name)),
);
const otherFile = computed({
  get: () => (MAIN_FILES.includes(file.value) ? '' : file.value),
  set: (name) => (file.value = name),
});

/** A file that does not exist is shown empty, and is created by typing in it. */
const text = computed({
  get: () => props.files[file.value] ?? '',
  set: (content) => content !== text.value && emit('edit', { ...props.files, [file.value]: content }),
});

const marks = computed(() =>
  props.diagnostics
    .filter((diagnostic) => diagnostic.file === file.value)
    .map(({ line, from, to, severity, message, fix }) => ({
      line,
      span: { from, to },
      severity,
      message,
      fixes: fix && [{ title: fix.title, apply: () => emit('fix', fix) }],
    })),
);

defineExpose({
  async show(name: string, line?: number, focus = true): Promise<void> {
    file.value = name;
    await nextTick();
    if (line !== undefined) editor.value?.goToLine(line, focus);
  },
  undo: () => editor.value?.undo(),
});
</script>

<template>
  <div class="column grow editor">
    <div class="files row">
      <UiChoice v-model="file" label="File" :options="mainFiles" />
      <select v-model="otherFile" aria-label="Other files" class="others">
        <option value="" disabled>Other files</option>
        <option v-for="name in otherFiles" :key="name" :value="name">{{ labelOf(name) }}</option>
      </select>
    </div>
    <CodeEditor
      ref="editor"
      v-model="text"
      label="Configuration text"
      :document-id="`${dir}/${file}`"
      :diagnostics="marks"
      :extensions
      wrap
      @cursor="emit('cursor', $event)"
    />
  </div>
</template>

<style scoped>
.editor {
  gap: 0;
}
.files {
  padding: 6px 8px;
  border-bottom: 1px solid var(--border);
  overflow-x: auto;
  flex: none;
}
.others {
  flex: 1;
  min-width: 70px;
  max-width: 220px;
}
</style>

<script setup lang="ts">
import { FolderOpen } from '@lucide/vue';
import { computed, ref, watch } from 'vue';
import type { Field } from '../../main/api/jobs';
import UiButton from '../ui/UiButton.vue';
import UiField from '../ui/UiField.vue';
import { api, desktop } from '../ui/api';
import { formatValue, parseValue } from './field-text';

const props = defineProps<{ field: Field; value: unknown; jobFile: string; commit(value: unknown): Promise<void> }>();

const shown = computed(() => formatValue(props.field.kind, props.value));
const text = ref(shown.value);
const error = ref<string>();
const isWide = computed(() => ['file', 'words', 'pairs', 'sweep', 'lines'].includes(props.field.kind));
const options = computed(() => [...new Set([...(props.field.options ?? []).map(String), shown.value])].filter(Boolean));
let editsUnderWay = 0;

// The user's own edits come back late and reformatted, and must not replace what is being typed.
watch(
  shown,
  () => {
    if (editsUnderWay === 0) [text.value, error.value] = [shown.value, undefined];
  },
  { flush: 'pre' },
);

async function enter(typed: string): Promise<void> {
  text.value = typed;
  let value: unknown;
  try {
    value = parseValue(props.field, typed);
    error.value = undefined;
  } catch (failure) {
    error.value = (failure as Error).message;
    return;
  }
  editsUnderWay++;
  try {
    await props.commit(value);
  } finally {
    setTimeout(() => editsUnderWay--);
  }
}

async function browse(): Promise<void> {
  const to = await desktop.chooseFile({ title: props.field.label });
  if (to) await enter(await api.jobs.pathFrom({ file: props.jobFile, to }));
}

const valueOf = (event: Event): string => (event.target as HTMLInputElement).value;
</script>

<template>
  <label v-if="field.kind === 'flag'" class="wide row" :title="field.hint">
    <input type="checkbox" :checked="value === true" @change="commit(value === true ? undefined : true)" />
    {{ field.label }}
  </label>
  <div v-else :class="['cell row', { wide: isWide }]">
    <UiField :label="field.label" :hint="field.hint" :error class="grow">
      <select v-if="field.kind === 'choice'" :value="text" @change="enter(valueOf($event))">
        <option value="">{{ field.placeholder ? `default (${field.placeholder})` : 'default' }}</option>
        <option v-for="option in options" :key="option">{{ option }}</option>
      </select>
      <component
        :is="field.kind === 'lines' ? 'textarea' : 'input'"
        v-else
        :value="text"
        :placeholder="field.placeholder"
        :aria-invalid="error !== undefined"
        spellcheck="false"
        @input="enter(valueOf($event))"
      />
    </UiField>
    <UiButton v-if="field.kind === 'file'" :icon="FolderOpen" label="Choose a file" @click="browse" />
  </div>
</template>

<style scoped>
.cell {
  gap: 4px;
  align-items: end;
}

textarea {
  font: 12px/1.5 var(--mono);
  field-sizing: content;
  resize: none;
}

::placeholder {
  font-style: italic;
}

.wide {
  grid-column: 1 / -1;
}
</style>

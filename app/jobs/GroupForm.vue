<script setup lang="ts">
import { Copy, Trash2 } from '@lucide/vue';
import { computed } from 'vue';
import type { Forms } from '../../main/api/jobs';
import UiButton from '../ui/UiButton.vue';
import { palette } from '../ui/palette';
import FieldGrid from './FieldGrid.vue';
import { valueAt } from './field-text';
import type { JobDraft } from './job-draft';

const { draft, forms, groups, index } = defineProps<{
  draft: JobDraft;
  forms: Forms;
  groups: Record<string, unknown>[];
  index: number;
}>();

const group = computed(() => groups[index]);
const at = computed(() => ['groups', index]);
const kind = computed(() => String(valueAt(group.value, ['workload', 'kind']) ?? ''));
const title = computed(() => String(group.value.name ?? (kind.value || group.value.executable) ?? '') || 'New group');
const fields = computed(() => (kind.value ? forms.resources : [...forms.program, ...forms.resources]));

function runs(event: Event): Promise<void> {
  const { value } = event.target as HTMLSelectElement;
  const cleared = ['workload', 'executable', 'arguments'].map((key) => ({ path: [...at.value, key] }));
  return draft.change([...cleared, ...(value ? [{ path: [...at.value, 'workload'], value: { kind: value } }] : [])]);
}

const duplicate = (): Promise<void> =>
  draft.change([{ path: ['groups', groups.length], value: { ...group.value, name: `${title.value} copy` } }]);
</script>

<template>
  <div class="group column" role="group" :aria-label="`Group ${index + 1}`">
    <div class="row">
      <span class="swatch" :style="{ background: palette.series(index) }" />
      <h2 class="grow ellipsis">{{ title }}</h2>
      <select aria-label="What the group runs" :value="kind" @change="runs">
        <option value="">Program</option>
        <option v-for="(_, name) in forms.workloads" :key="name" :value="name">Built-in {{ name }}</option>
      </select>
      <UiButton variant="quiet" :icon="Copy" label="Duplicate the group" @click="duplicate" />
      <UiButton
        variant="quiet"
        :icon="Trash2"
        label="Remove the group"
        :disabled="groups.length === 1"
        @click="draft.change([{ path: at }])"
      />
    </div>
    <FieldGrid
      v-if="forms.workloads[kind]"
      :key="kind"
      :draft
      :fields="forms.workloads[kind]"
      :values="group.workload"
      :at="[...at, 'workload']"
      :noun="`${kind} settings`"
    />
    <FieldGrid :draft :fields :values="group" :at noun="resources" />
  </div>
</template>

<style scoped>
.group {
  flex: none;
  gap: 6px;
  padding-top: 8px;
  border-top: 1px solid var(--border);
}
</style>

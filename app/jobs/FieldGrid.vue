<script setup lang="ts">
import { ChevronDown, ChevronUp } from '@lucide/vue';
import { computed, reactive, ref, watchEffect } from 'vue';
import type { Change, Field } from '../../main/api/jobs';
import UiButton from '../ui/UiButton.vue';
import FormField from './FormField.vue';
import { valueAt } from './field-text';
import type { JobDraft } from './job-draft';

const props = defineProps<{
  draft: JobDraft;
  fields: Field[];
  values: unknown;
  at: Change['path'];
  /** What the fields are, as in "More resources". */
  noun: string;
}>();

/** Setting one of these keys clears the other. */
const RIVALS: Record<string, string> = {
  cores_per_process: 'nodes',
  nodes: 'cores_per_process',
  mem_per_process: 'mem_per_node',
  mem_per_node: 'mem_per_process',
};

const showsAll = ref(false);
// A field that has had a value stays, or it would vanish as soon as it was emptied.
const used = reactive(new Set<Field>());
watchEffect(() => props.fields.forEach((field) => valueAt(props.values, field.path) !== undefined && used.add(field)));
const usual = computed(() => props.fields.filter((field) => !field.advanced || used.has(field)));

function commit({ path, kind }: Field, value: unknown): Promise<void> {
  const rival = value === undefined ? undefined : RIVALS[path.join()];
  const change = { path: [...props.at, ...path], value };
  const source = kind === 'flag' || kind === 'choice' ? undefined : change.path.join();
  return props.draft.change([change, ...(rival ? [{ path: [...props.at, rival] }] : [])], source);
}
</script>

<template>
  <div class="grid">
    <FormField
      v-for="field in showsAll ? fields : usual"
      :key="field.path.join()"
      :field
      :value="valueAt(values, field.path)"
      :job-file="draft.file"
      :commit="(value) => commit(field, value)"
    />
    <div v-if="usual.length < fields.length" class="more">
      <UiButton
        variant="link"
        :icon="showsAll ? ChevronUp : ChevronDown"
        :aria-expanded="showsAll"
        @click="showsAll = !showsAll"
      >
        {{ showsAll ? 'Fewer' : 'More' }} {{ noun }}
      </UiButton>
    </div>
  </div>
</template>

<style scoped>
.grid {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(max(118px, 16%), 1fr));
  gap: 6px 8px;
  align-items: start;
}

.more {
  grid-column: 1 / -1;
}
</style>

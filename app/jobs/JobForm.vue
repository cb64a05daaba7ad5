<script setup lang="ts">
import { Plus } from '@lucide/vue';
import type { Forms } from '../../main/api/jobs';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import FieldGrid from './FieldGrid.vue';
import GroupForm from './GroupForm.vue';
import type { JobDraft } from './job-draft';

const { draft } = defineProps<{ draft: JobDraft; forms: Forms }>();
const emit = defineEmits<{ showText: [] }>();

function addGroup(): Promise<void> {
  const groups = draft.values!.groups;
  const value = { processes: 1, process_type: groups.at(-1)?.process_type };
  return draft.change([
    groups.length > 0 ? { path: ['groups', groups.length], value } : { path: ['groups'], value: [value] },
  ]);
}
</script>

<template>
  <div v-if="draft.values" class="column grow scroll padded">
    <FieldGrid :draft :fields="forms.job" :values="draft.values" :at="[]" noun="job settings" />
    <GroupForm
      v-for="(_, index) in draft.values.groups"
      :key="index"
      :draft
      :forms
      :groups="draft.values.groups"
      :index
    />
    <div><UiButton :icon="Plus" @click="addGroup">Add a group</UiButton></div>
  </div>
  <StateMessage v-else kind="error" title="The form cannot show this file" detail="Its text is not the YAML of a job.">
    <UiButton @click="emit('showText')">Mend the text</UiButton>
  </StateMessage>
</template>

<script setup lang="ts">
import { computed, nextTick, ref, useTemplateRef } from 'vue';
import type { Change, Forms } from '../../main/api/jobs';
import CodeEditor from '../ui/CodeEditor.vue';
import SplitPane from '../ui/SplitPane.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import UiTabs from '../ui/UiTabs.vue';
import { api } from '../ui/api';
import { useQuery } from '../ui/use-query';
import FindingList from './FindingList.vue';
import JobForm from './JobForm.vue';
import JobPreview from './JobPreview.vue';
import type { JobDraft } from './job-draft';
import type { Place } from './use-places';

const props = defineProps<{ draft: JobDraft; forms: Forms; place?: Place }>();

const TABS = [
  { id: 'form', label: 'Form' },
  { id: 'text', label: 'YAML' },
] as const;
const tab = ref<(typeof TABS)[number]['id']>('form');
const editor = useTemplateRef('editor');

const {
  data: design,
  error,
  reload,
} = useQuery((signal) => {
  const { draft, place } = props;
  return place && api.jobs.design({ file: draft.file, text: draft.text, ...place.target }, { signal });
});

const apply = ({ path, value }: Change): Promise<void> => props.draft.change([{ path, value }]);

const diagnostics = computed(() =>
  design.value?.findings.map(({ remedies, ...finding }) => ({
    ...finding,
    fixes: remedies.map((remedy) => ({ title: remedy.label, apply: () => void apply(remedy) })),
  })),
);

async function showLine(line: number): Promise<void> {
  tab.value = 'text';
  await nextTick();
  requestAnimationFrame(() => editor.value?.goToLine(line));
}
</script>

<template>
  <SplitPane label="Description and preview" :first="41">
    <template #first>
      <UiTabs v-model="tab" label="Description" :tabs="TABS">
        <template #actions><slot name="actions" /></template>
        <template #form>
          <JobForm :key="draft.file" :draft :forms @show-text="showLine(design?.findings[0]?.line ?? 1)" />
        </template>
        <template #text>
          <CodeEditor
            ref="editor"
            :model-value="draft.text"
            :document-id="draft.file"
            label="Job file"
            language="yaml"
            wrap
            :diagnostics
            @update:model-value="draft.type($event)"
          />
        </template>
      </UiTabs>
    </template>
    <template #second>
      <StateMessage v-if="error" kind="error" :title="`${place?.label} cannot be read`" :detail="error">
        <UiButton @click="reload">Try again</UiButton>
      </StateMessage>
      <template v-else-if="design && place">
        <FindingList :findings="design.findings" @show-line="showLine" @apply="apply" />
        <JobPreview :design :draft :target="place.target" />
      </template>
      <StateMessage v-else kind="loading" title="Placing the job" />
    </template>
  </SplitPane>
</template>

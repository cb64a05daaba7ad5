<script setup lang="ts">
import { FileInput, Plus, Redo2, Save, Trash2, Undo2 } from '@lucide/vue';
import { computed, shallowRef } from 'vue';
import ItemList from '../ui/ItemList.vue';
import ScreenLayout from '../ui/ScreenLayout.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import UiField from '../ui/UiField.vue';
import { api, desktop } from '../ui/api';
import { useCommands, type Command } from '../ui/commands';
import { useQuery } from '../ui/use-query';
import JobDesigner from './JobDesigner.vue';
import NewJobDialog from './NewJobDialog.vue';
import RunButtons from './RunButtons.vue';
import type { JobDraft } from './job-draft';
import { useJobs } from './use-jobs';
import { usePlaces } from './use-places';

const { items, selected, draft: opened, create, remove } = useJobs();
const { data: catalogue } = useQuery(() => api.jobs.catalogue({}));
const draft = computed(() => (opened.error.value ? undefined : opened.data.value));
// The last job stays in view while the next one opens, and must not be taken for it.
const isOpen = computed(() => draft.value !== undefined && draft.value.name === selected.value);
const { all: places, current: place, chosen } = usePlaces(() => draft.value);
const firstHost = computed(() => places.value.find(({ host }) => host)?.host);
const offered = shallowRef<InstanceType<typeof NewJobDialog>['templates']>();

async function newJob(): Promise<void> {
  offered.value = (await api.jobs.catalogue({})).templates;
}

async function importScript(): Promise<void> {
  const file = await desktop.chooseFile({ title: 'Import an sbatch script' });
  if (!file) return;
  const { name, text } = await api.jobs.fromScript({ file });
  offered.value = [{ id: name, title: file, text }];
}

function onDraft(id: string, title: string, keys: string | undefined, run: (draft: JobDraft) => unknown): Command {
  return { id, title, keys, enabled: () => isOpen.value, run: () => run(draft.value!) };
}

useCommands(
  { id: 'new', title: 'New job…', keys: 'Ctrl+N', run: newJob },
  { id: 'import', title: 'Import an sbatch script…', run: importScript },
  onDraft('save', 'Save the job', 'Ctrl+S', (job) => job.save()),
  onDraft('undo', 'Undo the last change to the job', 'Ctrl+Z', (job) => job.undo()),
  onDraft('redo', 'Redo the change to the job', 'Ctrl+Shift+Z', (job) => job.redo()),
  onDraft('revert', 'Revert the job to its file', undefined, (job) => job.revert()),
  onDraft('delete', 'Delete the job…', undefined, remove),
);
</script>

<template>
  <ScreenLayout title="Jobs">
    <template #sidebar-actions>
      <UiButton variant="quiet" :icon="FileInput" label="Import an sbatch script" @click="importScript" />
      <UiButton variant="quiet" :icon="Plus" label="New job" @click="newJob" />
    </template>
    <template #sidebar>
      <ItemList v-model="selected" label="Jobs" :items="items ?? []" />
    </template>
    <template v-if="draft" #toolbar>
      <UiField label="Place on" inline>
        <select v-model="chosen">
          <option v-for="{ id, label } in places" :key="id" :value="id">{{ label }}</option>
        </select>
      </UiField>
      <span class="grow" />
      <UiButton :icon="Save" :disabled="!isOpen || !draft.isUnsaved" @click="draft.save()">Save</UiButton>
      <RunButtons :draft :disabled="!isOpen" :first-host :usual-host="place?.host" />
    </template>

    <JobDesigner v-if="draft && catalogue" :draft :forms="catalogue.forms" :place>
      <template #actions>
        <UiButton variant="quiet" :icon="Undo2" label="Undo" :disabled="!draft.canUndo" @click="draft.undo()" />
        <UiButton variant="quiet" :icon="Redo2" label="Redo" :disabled="!draft.canRedo" @click="draft.redo()" />
        <UiButton variant="quiet" :icon="Trash2" label="Delete the job" :disabled="!isOpen" @click="remove(draft)" />
      </template>
    </JobDesigner>
    <StateMessage
      v-else-if="opened.error.value"
      kind="error"
      title="The job cannot be opened"
      :detail="opened.error.value"
    />
    <StateMessage
      v-else-if="items?.length === 0"
      title="No jobs yet"
      detail="Start from a template or from your own script."
    >
      <UiButton variant="primary" @click="newJob">New job</UiButton>
      <UiButton @click="importScript">Import an sbatch script</UiButton>
    </StateMessage>
    <StateMessage v-else kind="loading" title="Opening the job" />
    <NewJobDialog v-if="offered" :templates="offered" :create @close="offered = undefined" />
  </ScreenLayout>
</template>

<script setup lang="ts">
import { FolderOpen, FolderOutput, Plug, Plus, Save, Unplug, Upload, X } from '@lucide/vue';
import { computed, shallowRef, watch } from 'vue';
import type { Inspection } from '../../main/api/clusters';
import ItemList from '../ui/ItemList.vue';
import ScreenLayout from '../ui/ScreenLayout.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import UiField from '../ui/UiField.vue';
import { api, desktop } from '../ui/api';
import { useCommands } from '../ui/commands';
import { ask, confirm } from '../ui/dialogs';
import { orOverwrite } from '../ui/overwrite';
import { showError, showNotice } from '../ui/toasts';
import { useQuery } from '../ui/use-query';
import { onReturn } from '../ui/visibility';
import ClusterView from './ClusterView.vue';
import CopyDialog from './CopyDialog.vue';
import NewClusterDialog from './NewClusterDialog.vue';
import { useClusterList } from './use-cluster-list';
import { useDrafts } from './use-drafts';
import { useLiveNodes } from './use-live-nodes';

const { items, dir, openFolder, forget, reload } = useClusterList();
const { files, changed, error, isChanged, edit, save, revert, refresh } = useDrafts(dir);
const live = useLiveNodes(dir);
const catalogue = useQuery((signal) => api.clusters.catalogue({}, { signal })).data;
const current = computed(() => items.value?.find(({ id }) => id === dir.value));
const listed = computed(() => items.value?.map((item) => ({ ...item, isUnsaved: isChanged(item.id) })) ?? []);
const dialog = shallowRef<'new' | 'copy'>();
const inspection = shallowRef<Inspection>();

const chosenRelease = shallowRef<string>();
const release = computed(() => chosenRelease.value ?? live.release.value);
watch(dir, () => ([chosenRelease.value, inspection.value] = [undefined, undefined]));
watch(live.error, (message) => {
  if (!message) return;
  showError(message);
  live.host.value = undefined;
});

function reread(): void {
  reload();
  refresh();
}
onReturn(reread);

function onCreated(folder: string): void {
  [dialog.value, dir.value] = [undefined, folder];
  reload();
}

async function connect(): Promise<void> {
  const detail =
    "Shows live node state and checks for the host's release. Set host in slipway.yaml to skip this question.";
  live.host.value = inspection.value?.site.host ?? (await ask({ kind: 'text', title: 'SSH host', detail }))?.trim();
}

/** Export and copy take the files on disk. */
async function isSaved(): Promise<boolean> {
  return (
    changed.value.length === 0 || ((await confirm({ title: 'Save your changes first?', action: 'Save' })) && save())
  );
}

async function exportFiles(): Promise<void> {
  const to = (await isSaved()) && (await desktop.chooseFolder({ title: 'Export the configuration to' }));
  const result = to && (await orOverwrite((overwrite) => api.clusters.exportTo({ dir: dir.value!, to, overwrite })));
  if (result) showNotice(`Exported ${result.files.length} files to ${result.dir}`);
}

async function copyToHost(): Promise<void> {
  if (await isSaved()) dialog.value = 'copy';
}

async function discard(): Promise<boolean> {
  const question = { title: `Discard the changes to ${changed.value.join(', ')}?`, action: 'Discard', danger: true };
  if (changed.value.length > 0 && !(await confirm(question))) return false;
  if (files.value) revert();
  return true;
}

async function closeFolder(): Promise<void> {
  if (await discard()) forget(dir.value!);
}

const isOpen = (): boolean => files.value !== undefined;
const isEdited = (): boolean => changed.value.length > 0;
useCommands(
  { id: 'new', title: 'New cluster', keys: 'Ctrl+N', run: () => (dialog.value = 'new') },
  { id: 'save', title: 'Save configuration', keys: 'Ctrl+S', enabled: isEdited, run: save },
  { id: 'cluster-open', title: 'Open a configuration folder', run: openFolder },
  { id: 'cluster-revert', title: 'Discard changes', enabled: isEdited, run: discard },
  { id: 'cluster-export', title: 'Export configuration', enabled: isOpen, run: exportFiles },
  { id: 'cluster-copy', title: 'Copy configuration to a host', enabled: isOpen, run: copyToHost },
  { id: 'cluster-connect', title: 'Show live node state', enabled: isOpen, run: connect },
);
</script>

<template>
  <ScreenLayout title="Clusters">
    <template #sidebar-actions>
      <UiButton variant="quiet" :icon="FolderOpen" label="Open a folder" @click="openFolder" />
      <UiButton variant="quiet" :icon="Plus" label="New cluster" @click="dialog = 'new'" />
    </template>
    <template #sidebar>
      <ItemList v-model="dir" label="Clusters" :items="listed" />
    </template>
    <template #toolbar>
      <h2 v-if="current" class="ellipsis" :title="dir">{{ current.label }}</h2>
      <UiButton v-if="current?.isOutside" variant="quiet" :icon="X" label="Close this folder" @click="closeFolder" />
      <span class="grow" />
      <template v-if="files">
        <UiField label="Check for Slurm" inline>
          <select
            :value="release ?? inspection?.release"
            @change="chosenRelease = ($event.target as HTMLSelectElement).value"
          >
            <option v-for="known in catalogue?.releases" :key="known" :value="known">{{ known }}</option>
          </select>
        </UiField>
        <UiButton :icon="FolderOutput" @click="exportFiles">Export</UiButton>
        <UiButton :icon="Upload" @click="copyToHost">Copy to host</UiButton>
        <UiButton variant="primary" :icon="Save" :disabled="!changed.length" @click="save">Save</UiButton>
      </template>
    </template>

    <ClusterView
      v-if="dir && files"
      :key="dir"
      :dir
      :files
      :changed
      :release
      :states="live.states.value"
      @edit="edit"
      @inspected="inspection = $event"
    >
      <template #live>
        <UiButton v-if="live.host.value" variant="quiet" :icon="Unplug" @click="live.host.value = undefined">
          {{ live.states.value ? `Disconnect from ${live.host.value}` : 'Connecting…' }}
        </UiButton>
        <UiButton v-else variant="quiet" :icon="Plug" @click="connect">Live state</UiButton>
      </template>
    </ClusterView>
    <StateMessage v-else-if="dir && error" kind="error" title="The folder cannot be opened" :detail="error">
      <UiButton @click="reread">Try again</UiButton>
    </StateMessage>
    <StateMessage v-else-if="dir || !items" kind="loading" title="Reading the files" />
    <StateMessage
      v-else
      title="No clusters yet"
      detail="Open a folder that holds slurm.conf, or make a new configuration."
    >
      <UiButton @click="openFolder">Open a folder</UiButton>
      <UiButton variant="primary" @click="dialog = 'new'">New cluster</UiButton>
    </StateMessage>

    <NewClusterDialog
      v-if="dialog === 'new' && catalogue"
      :templates="catalogue.templates"
      :vector-engine-types="catalogue.vectorEngineTypes"
      @close="dialog = undefined"
      @created="onCreated"
    />
    <CopyDialog
      v-if="dialog === 'copy' && dir"
      :dir
      :initial-host="live.host.value ?? inspection?.site.host"
      @close="dialog = undefined"
    />
  </ScreenLayout>
</template>

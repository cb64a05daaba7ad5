<script setup lang="ts">
import { Play, Send } from '@lucide/vue';
import { ref, shallowRef } from 'vue';
import HostField from '../ui/HostField.vue';
import UiButton from '../ui/UiButton.vue';
import UiDialog from '../ui/UiDialog.vue';
import { api } from '../ui/api';
import { useCommands } from '../ui/commands';
import { navigate } from '../ui/navigation';
import type { JobDraft } from './job-draft';

const props = defineProps<{ draft: JobDraft; disabled: boolean; usualHost?: string; firstHost?: string }>();

const starting = shallowRef<{ label: string; cancel: AbortController }>();
const isAsking = ref(false);
const host = ref('');

/** Runs what is on the screen, saved or not. */
async function start(on?: string): Promise<void> {
  const { draft } = props;
  const cancel = new AbortController();
  isAsking.value = false;
  starting.value = { label: on ? `Connecting to ${on}` : 'Starting', cancel };
  try {
    const job = { text: await draft.settled(), baseDir: draft.dir, fileName: draft.file };
    const onEvent = ({ label }: { label: string }): void => void (starting.value = { label, cancel });
    navigate('runs', (await api.runs.start({ job, host: on }, { signal: cancel.signal, onEvent })).id);
  } finally {
    starting.value = undefined;
  }
}

function askForHost(): void {
  host.value = props.usualHost ?? (host.value || (props.firstHost ?? ''));
  isAsking.value = true;
}

const enabled = (): boolean => !props.disabled && !starting.value;
useCommands(
  { id: 'run', title: 'Run the job here', keys: 'Ctrl+Enter', enabled, run: () => start() },
  { id: 'run-on-host', title: 'Run the job on a host…', keys: 'Ctrl+Shift+Enter', enabled, run: askForHost },
);
</script>

<template>
  <template v-if="starting">
    <span class="muted ellipsis" role="status">{{ starting.label }}…</span>
    <UiButton @click="starting.cancel.abort()">Cancel</UiButton>
  </template>
  <template v-else>
    <UiButton :icon="Send" :disabled @click="askForHost">Run on a host…</UiButton>
    <UiButton variant="primary" :icon="Play" :disabled @click="start()">Run here</UiButton>
  </template>
  <UiDialog v-if="isAsking" :title="`Run ${draft.name} on a host`" @close="isAsking = false" @submit="start(host)">
    <HostField v-model="host" />
    <p class="muted">The job is placed anew on that host, and its files are sent there.</p>
    <template #actions>
      <UiButton @click="isAsking = false">Cancel</UiButton>
      <UiButton variant="primary" type="submit">Run</UiButton>
    </template>
  </UiDialog>
</template>

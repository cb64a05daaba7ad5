<script setup lang="ts">
import { computed, shallowRef, watch } from 'vue';
import { formatCount } from '../../main/support/units';
import HostField from '../ui/HostField.vue';
import UiButton from '../ui/UiButton.vue';
import UiDialog from '../ui/UiDialog.vue';
import UiField from '../ui/UiField.vue';
import { api } from '../ui/api';
import { useAttempt } from '../ui/use-attempt';

const props = defineProps<{ dir: string; initialHost?: string }>();
const emit = defineEmits<{ close: [] }>();

const MAX_DIFF_LINES = 5000;

const host = shallowRef(props.initialHost ?? '');
const hostDir = shallowRef('');
const node = shallowRef('');
const comparison = shallowRef<Awaited<ReturnType<typeof api.clusters.compare>>>();
const installed = shallowRef<Awaited<ReturnType<typeof api.hosts.install>>>();
watch([host, hostDir, node], () => (comparison.value = undefined));

const lines = computed(() =>
  (comparison.value?.changes ?? []).flatMap(({ path, diff }) => [
    path,
    ...diff.slice(diff.indexOf('\n@@') + 1).split('\n'),
  ]),
);
const toneOf = (line: string): string =>
  ({ '+': 'tone-good', '-': 'tone-error', '@': 'muted', '/': 'path' })[line[0]] ?? '';

/** The first step only compares. Nothing is written until its diff has been shown. */
const { isBusy, error, attempt } = useAttempt(async () => {
  const there = hostDir.value || undefined;
  const files = comparison.value?.changes;
  comparison.value = undefined;
  if (files?.length) {
    installed.value = await api.hosts.install({ host: host.value, dir: there, files });
  } else {
    const request = { dir: props.dir, host: host.value, hostDir: there, node: node.value || undefined };
    comparison.value = await api.clusters.compare(request);
  }
});
</script>

<template>
  <UiDialog title="Copy to a host" :width="760" @close="emit('close')" @submit="attempt">
    <template v-if="installed">
      <p v-for="{ path, backup } in installed" :key="path">
        Wrote <code>{{ path }}</code><template v-if="backup"
          >; the old one is <code>{{ backup }}</code></template
        >
      </p>
      <p class="muted">No daemon was restarted. Bring the files to every node, then restart Slurm or reconfigure it.</p>
    </template>
    <template v-else>
      <fieldset class="target" :disabled="isBusy" aria-label="Destination">
        <HostField v-model="host" />
        <UiField label="Folder there"><input v-model.trim="hostDir" placeholder="That of its slurm.conf" /></UiField>
        <UiField label="As node" hint="Copies that node's own gres.conf and vehca.conf">
          <input v-model.trim="node" placeholder="Optional" />
        </UiField>
      </fieldset>
      <p v-if="comparison?.errors.length" class="tone-error" role="alert">
        For Slurm {{ comparison.release }}, which {{ host }} runs, the files have
        {{ formatCount(comparison.errors.length, 'error') }}: {{ comparison.errors[0].message }}
      </p>
      <p v-if="comparison && !lines.length" role="status">{{ host }} has these files already.</p>
      <div v-if="lines.length" class="diff mono scroll" role="group" aria-label="Changes" tabindex="0">
        <div v-for="(line, index) in lines.slice(0, MAX_DIFF_LINES)" :key="index" :class="toneOf(line)">{{ line }}</div>
        <div v-if="lines.length > MAX_DIFF_LINES" class="muted">"slipway cluster copy" prints the rest.</div>
      </div>
      <p v-if="error" class="tone-error" role="alert">{{ error }}</p>
    </template>
    <template #actions>
      <UiButton @click="emit('close')">{{ installed ? 'Close' : 'Cancel' }}</UiButton>
      <UiButton
        v-if="!installed"
        type="submit"
        :variant="comparison?.errors.length ? 'danger' : 'primary'"
        :disabled="isBusy"
      >
        {{ lines.length ? 'Back up and copy' : 'Compare' }}
      </UiButton>
    </template>
  </UiDialog>
</template>

<style scoped>
.target {
  display: grid;
  grid-template-columns: minmax(0, 3fr) minmax(0, 2fr) minmax(0, 1fr);
  gap: 8px;
  margin: 0;
  padding: 0;
  border: none;
}
.diff {
  max-height: 340px;
  padding: 8px;
  border: 1px solid var(--border);
  border-radius: var(--radius);
  white-space: pre-wrap;
}
.path {
  font-weight: bold;
}
</style>

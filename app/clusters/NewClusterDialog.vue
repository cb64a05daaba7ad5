<script setup lang="ts">
import { Trash2 } from '@lucide/vue';
import { reactive, shallowRef } from 'vue';
import type { NodeGroup, Source } from '../../main/api/clusters';
import HostField from '../ui/HostField.vue';
import UiButton from '../ui/UiButton.vue';
import UiChoice from '../ui/UiChoice.vue';
import UiDialog from '../ui/UiDialog.vue';
import UiField from '../ui/UiField.vue';
import { api } from '../ui/api';
import { useAttempt } from '../ui/use-attempt';

const { templates } = defineProps<{
  templates: Record<string, { title: string; group: NodeGroup }>;
  vectorEngineTypes: RegExp;
}>();
const emit = defineEmits<{ close: []; created: [dir: string] }>();

const ORIGINS = [
  { value: 'form', label: 'Templates' },
  { value: 'machine', label: 'This machine' },
  { value: 'host', label: 'SSH host' },
] as const;
const COUNTS = [
  ['sockets', 'Sockets'],
  ['coresPerSocket', 'Cores per socket'],
  ['threadsPerCore', 'Threads per core'],
  ['memoryMiB', 'Memory (MiB)'],
  ['devices', 'GPUs or VEs'],
] as const;

const name = shallowRef('');
const from = shallowRef<(typeof ORIGINS)[number]['value']>('form');
const controller = shallowRef('head');
const host = shallowRef('');
const groups = reactive([{ template: 'gpu-8', group: { ...templates['gpu-8'].group } }]);

function source(): Source {
  if (from.value !== 'form') return { from: from.value, host: host.value };
  const described = groups.map(({ group }) => ({ ...group, deviceType: group.deviceType || undefined }));
  return { from: 'form', form: { controller: controller.value, groups: described } };
}

const { isBusy, error, attempt } = useAttempt(async () =>
  emit('created', (await api.clusters.create({ name: name.value, source: source() })).dir),
);
</script>

<template>
  <UiDialog title="New cluster" :width="600" @close="emit('close')" @submit="attempt">
    <UiField label="Name"><input v-model.trim="name" required autofocus /></UiField>
    <div class="row"><UiChoice v-model="from" label="Start from" :options="ORIGINS" /></div>
    <template v-if="from === 'form'">
      <UiField label="Controller host"><input v-model.trim="controller" required /></UiField>
      <fieldset v-for="(entry, index) in groups" :key="index" :aria-label="`Node group ${index + 1}`">
        <div class="row whole">
          <select
            v-model="entry.template"
            aria-label="Template"
            class="grow"
            @change="entry.group = { ...templates[entry.template].group }"
          >
            <option v-for="({ title }, id) in templates" :key="id" :value="id">{{ title }}</option>
          </select>
          <UiButton
            v-if="groups.length > 1"
            variant="quiet"
            :icon="Trash2"
            label="Remove these nodes"
            @click="groups.splice(index, 1)"
          />
        </div>
        <UiField label="Nodes" hint="A hostlist, such as node[01-16]"
          ><input v-model.trim="entry.group.nodes" required
        /></UiField>
        <UiField label="Partition"><input v-model.trim="entry.group.partition" required /></UiField>
        <UiField v-for="[key, label] in COUNTS" :key :label>
          <input v-model.number="entry.group[key]" type="number" :min="key === 'devices' ? 0 : 1" required />
        </UiField>
        <UiField v-if="entry.group.devices" label="Device type" hint="Such as h100, or ve1 for a Vector Engine">
          <input v-model.trim="entry.group.deviceType" required />
        </UiField>
        <UiField v-if="entry.group.devices && vectorEngineTypes.test(entry.group.deviceType ?? '')" label="HCAs">
          <input v-model.number="entry.group.hcas" type="number" min="1" required />
        </UiField>
      </fieldset>
      <div class="row">
        <UiButton @click="groups.push({ template: 'cpu', group: { ...templates.cpu.group } })"
          >Add other nodes</UiButton
        >
      </div>
    </template>
    <p v-else-if="from === 'machine'" class="muted">
      Writes a one-node cluster with this computer's cores, memory and GPUs.
    </p>
    <template v-else>
      <HostField v-model="host" />
      <p class="muted">Copies the host's Slurm files here. Nothing on the host changes.</p>
    </template>
    <p v-if="error" class="tone-error" role="alert">{{ error }}</p>
    <template #actions>
      <UiButton @click="emit('close')">Cancel</UiButton>
      <UiButton type="submit" variant="primary" :disabled="isBusy">Create</UiButton>
    </template>
  </UiDialog>
</template>

<style scoped>
fieldset {
  display: grid;
  grid-template-columns: repeat(3, minmax(0, 1fr));
  gap: 8px;
  margin: 0;
  padding: 10px;
  border: 1px solid var(--border);
  border-radius: var(--radius);
}
.whole {
  grid-column: 1 / -1;
}
</style>

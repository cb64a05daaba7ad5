<script setup lang="ts">
import { computed } from 'vue';
import { formatBytes } from '../../main/support/units';
import StateMessage from '../ui/StateMessage.vue';
import UiBadge from '../ui/UiBadge.vue';
import UiButton from '../ui/UiButton.vue';
import UiDialog from '../ui/UiDialog.vue';
import { api } from '../ui/api';
import { useQuery } from '../ui/use-query';

const emit = defineEmits<{ close: [] }>();
const { data, error } = useQuery((signal) => api.devices.doctor({}, { signal }));

const KINDS = { cpu: 'CPU', cuda: 'CUDA', vulkan: 'Vulkan' };

const rows = computed(
  () =>
    data.value && [
      ...data.value.devices.map(({ kind, name, usable, auto, problem, memoryBytes }) => ({
        label: KINDS[kind],
        usable,
        auto,
        detail: memoryBytes ? `${name}, ${formatBytes(memoryBytes)}. ${problem ?? ''}` : problem,
      })),
      { label: 'MPI', auto: false, ...data.value.mpi },
      { label: 'SSH', auto: false, ...data.value.ssh },
    ],
);
</script>

<template>
  <UiDialog title="Devices and tools on this machine" :width="640" @close="emit('close')">
    <StateMessage v-if="error" kind="error" title="The check failed" :detail="error" />
    <StateMessage v-else-if="!rows" kind="loading" title="Each device is computing known answers" />
    <div v-for="({ label, usable, auto, detail }, index) in rows" v-else :key="index" class="entry">
      <strong>{{ label }}</strong>
      <span class="muted">{{ detail }}</span>
      <UiBadge :tone="usable ? 'good' : undefined">{{ auto ? 'In use' : usable ? 'Works' : 'Unavailable' }}</UiBadge>
    </div>
    <template #actions><UiButton @click="emit('close')">Close</UiButton></template>
  </UiDialog>
</template>

<style scoped>
.entry {
  display: grid;
  grid-template-columns: 56px 1fr auto;
  align-items: baseline;
  gap: 12px;
  overflow-wrap: anywhere;
}
</style>

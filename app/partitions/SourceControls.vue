<script setup lang="ts">
import { FolderOpen } from '@lucide/vue';
import { computed } from 'vue';
import type { Method, PartitionSource } from '../../main/api/partitions';
import UiButton from '../ui/UiButton.vue';
import UiChoice from '../ui/UiChoice.vue';
import UiField from '../ui/UiField.vue';
import { desktop } from '../ui/api';
import { useCommands } from '../ui/commands';
import { METHODS } from './labels';

const source = defineModel<PartitionSource>({ required: true });

const options = computed(() =>
  Object.entries(METHODS)
    .filter(([value]) => value !== 'file' || source.value.owners)
    .map(([value, text]) => ({ value: value as Method | 'file', ...text })),
);

function change(values: PartitionSource): void {
  source.value = { ...source.value, ...values };
}

/** The browser shows what is wrong with an entry, and the last good value stays in force. */
function enter(key: 'grid' | 'level' | 'parts', { target }: Event): void {
  const input = target as HTMLInputElement;
  if (input.reportValidity()) change({ [key]: key === 'grid' ? input.value : input.valueAsNumber });
}

function chooseMethod(method: Method | 'file'): void {
  if (method !== 'file') change({ method, owners: undefined, parts: source.value.parts ?? 8 });
}

async function chooseOwners(): Promise<void> {
  const owners = await desktop.chooseFile({ title: 'Open an owner file' });
  if (owners) change({ owners, method: undefined, parts: undefined });
}

useCommands({ id: 'partitions.owners', title: 'Open an owner file…', run: chooseOwners });
</script>

<template>
  <UiField label="Grid" hint="Rows x columns" inline>
    <input
      class="grid"
      :value="source.grid"
      required
      pattern="\s*\d+\s*[xX×]\s*\d+\s*"
      title="Such as 256x512"
      @change="enter('grid', $event)"
    />
  </UiField>
  <UiField label="Mesh level" hint="Refinements of the icosahedron" inline>
    <input
      class="count"
      type="number"
      :value="source.level"
      required
      min="0"
      max="8"
      @change="enter('level', $event)"
    />
  </UiField>
  <UiField v-if="!source.owners" label="Parts" inline>
    <input
      class="count"
      type="number"
      :value="source.parts"
      required
      min="1"
      max="1024"
      @change="enter('parts', $event)"
    />
  </UiField>
  <UiChoice :model-value="source.method ?? 'file'" label="Method" :options @update:model-value="chooseMethod" />
  <UiButton :icon="FolderOpen" title="One part number for each mesh node, as METIS writes them" @click="chooseOwners">
    Owner file…
  </UiButton>
  <span class="muted ellipsis grow">{{ source.owners }}</span>
</template>

<style scoped>
.grid {
  width: 96px;
}

.count {
  width: 64px;
}
</style>

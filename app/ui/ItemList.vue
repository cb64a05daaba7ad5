<script setup lang="ts" generic="Item extends { id: string; label: string; detail?: string }">
import { ListboxContent, ListboxItem, ListboxRoot } from 'reka-ui';
import { useCommands } from './commands';

const { items } = defineProps<{ label: string; items: readonly Item[] }>();
const selected = defineModel<string | undefined>();

useCommands(() =>
  items.map(({ id, label, detail }) => ({
    id: `open.${id}`,
    title: detail ? `Open ${label} (${detail})` : `Open ${label}`,
    run: () => (selected.value = id),
  })),
);
</script>

<template>
  <ListboxRoot v-model="selected" selection-behavior="replace" class="list scroll">
    <ListboxContent v-if="items.length" :aria-label="label">
      <ListboxItem v-for="item in items" :key="item.id" :value="item.id" class="item row" :title="item.label">
        <div class="grow">
          <div class="ellipsis">{{ item.label }}</div>
          <div v-if="item.detail" class="detail muted ellipsis">{{ item.detail }}</div>
        </div>
        <slot name="after" :item />
      </ListboxItem>
    </ListboxContent>
  </ListboxRoot>
</template>

<style scoped>
.list :deep(.item) {
  padding: 5px 12px;
  cursor: pointer;
}
.list :deep(.item:hover) {
  background: var(--hover);
}
.list :deep(.item[data-state='checked']) {
  background: var(--selected);
  box-shadow: inset 2px 0 var(--accent);
}
.detail {
  font-size: 11px;
}
</style>

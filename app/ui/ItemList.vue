<script setup lang="ts">
import { computed, onMounted, useTemplateRef, watch } from 'vue';
import { useCommands } from './commands';
import { useRows } from './use-rows';

export interface Item {
  id: string;
  label: string;
  detail?: string;
  isUnsaved?: boolean;
}

const { items } = defineProps<{ label: string; items: readonly Item[] }>();
const selected = defineModel<string | undefined>();

const height = computed(() => (items.some(({ detail }) => detail) ? 44 : 28));
const { drawn, totalHeight, idOf, drawnId, reveal, follow } = useRows(useTemplateRef('scroller'), () => ({
  count: items.length,
  height: height.value,
}));
const selectedIndex = computed(() => items.findIndex(({ id }) => id === selected.value));
watch(selectedIndex, reveal, { flush: 'post' });
onMounted(() => reveal(selectedIndex.value));

function move(event: KeyboardEvent): void {
  const index = follow(event, selectedIndex.value);
  if (index !== undefined) selected.value = items[index].id;
}

useCommands(() =>
  items.map(({ id, label, detail }) => ({
    id: `open.${id}`,
    title: detail ? `Open ${label} (${detail})` : `Open ${label}`,
    run: () => (selected.value = id),
  })),
);
</script>

<template>
  <div
    v-if="items.length"
    ref="scroller"
    class="list grow scroll"
    role="listbox"
    tabindex="0"
    :aria-label="label"
    :aria-activedescendant="drawnId(selectedIndex)"
    @keydown="move"
  >
    <div :style="{ height: totalHeight }">
      <div
        v-for="{ index, start } in drawn"
        :id="idOf(index)"
        :key="items[index].id"
        class="item row"
        role="option"
        :style="{ top: `${start}px`, height: `${height}px` }"
        :title="items[index].label"
        :aria-selected="index === selectedIndex"
        :aria-posinset="index + 1"
        :aria-setsize="items.length"
        @click="selected = items[index].id"
      >
        <div class="grow">
          <div class="ellipsis">{{ items[index].label }}</div>
          <div class="detail muted ellipsis">{{ items[index].detail }}</div>
        </div>
        <span v-if="items[index].isUnsaved" role="img" aria-label="unsaved">●</span>
      </div>
    </div>
  </div>
</template>

<style scoped>
.list {
  position: relative;
}
.item {
  position: absolute;
  width: 100%;
  padding: 0 12px;
  cursor: pointer;
}
.item:hover {
  background: var(--hover);
}
.item[aria-selected='true'] {
  background: var(--selected);
  box-shadow: inset 2px 0 var(--accent);
}
.detail {
  font-size: 11px;
}
</style>

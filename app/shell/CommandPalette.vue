<script setup lang="ts">
import { ListboxContent, ListboxFilter, ListboxItem, ListboxRoot } from 'reka-ui';
import { computed, nextTick, shallowRef } from 'vue';
import UiDialog from '../ui/UiDialog.vue';
import { availableCommands, type Command } from '../ui/commands';

const emit = defineEmits<{ close: [] }>();
const filter = shallowRef('');

const matches = computed(() => {
  const words = filter.value.toLowerCase().split(/\s+/);
  return availableCommands().filter(
    ({ id, title }) => id !== 'palette' && words.every((word) => title.toLowerCase().includes(word)),
  );
});

async function choose(command: Command): Promise<void> {
  emit('close');
  await nextTick();
  await command.run();
}
</script>

<template>
  <UiDialog title="Commands" :width="520" @close="emit('close')">
    <ListboxRoot class="palette column" highlight-on-hover>
      <ListboxFilter v-model="filter" aria-label="Find a command" placeholder="Type to find a command" auto-focus />
      <ListboxContent v-if="matches.length" class="scroll" aria-label="Commands">
        <ListboxItem
          v-for="command in matches"
          :key="command.id"
          :value="command.id"
          class="item row"
          @select="choose(command)"
        >
          <span class="grow">{{ command.title }}</span>
          <kbd class="mono muted">{{ command.keys }}</kbd>
        </ListboxItem>
      </ListboxContent>
      <p v-else class="muted" role="status">No command matches.</p>
    </ListboxRoot>
  </UiDialog>
</template>

<style scoped>
.palette :deep(.item) {
  padding: 4px 8px;
  border-radius: var(--radius);
  cursor: pointer;
}
.palette :deep(.item[data-highlighted]) {
  background: var(--selected);
}
</style>

<script setup lang="ts">
import { computed, nextTick, shallowRef, useId, watch } from 'vue';
import UiDialog from '../ui/UiDialog.vue';
import { availableCommands, type Command } from '../ui/commands';

const MOST_LISTED = 100;

const emit = defineEmits<{ close: [] }>();
const filter = shallowRef('');

const matches = computed(() => {
  const words = filter.value.toLowerCase().split(/\s+/);
  return availableCommands()
    .filter(({ id, title }) => id !== 'palette' && words.every((word) => title.toLowerCase().includes(word)))
    .slice(0, MOST_LISTED);
});

// An index rather than an element, so that Enter finds the right command however fast it follows the typing.
const active = shallowRef(0);
const listId = useId();
watch(filter, () => (active.value = 0), { flush: 'sync' });

function move(step: number): void {
  active.value = Math.max(0, Math.min(matches.value.length - 1, active.value + step));
  document.getElementById(`${listId}-${active.value}`)?.scrollIntoView({ block: 'nearest' });
}

async function choose(command: Command | undefined): Promise<void> {
  if (!command) return;
  emit('close');
  await nextTick();
  await command.run();
}
</script>

<template>
  <UiDialog title="Commands" :width="520" @close="emit('close')">
    <div
      class="column"
      @keydown.down.prevent="move(1)"
      @keydown.up.prevent="move(-1)"
      @keydown.enter.prevent="choose(matches[active])"
    >
      <input
        v-model="filter"
        aria-label="Find a command"
        placeholder="Type to find a command"
        :aria-controls="matches.length ? listId : undefined"
        :aria-activedescendant="matches[active] && `${listId}-${active}`"
      />
      <div v-if="matches.length" :id="listId" class="scroll" role="listbox" aria-label="Commands" tabindex="0">
        <div
          v-for="(command, index) in matches"
          :id="`${listId}-${index}`"
          :key="command.id"
          class="item row"
          role="option"
          :aria-selected="index === active"
          @click="choose(command)"
        >
          <span class="grow">{{ command.title }}</span>
          <kbd class="mono muted">{{ command.keys }}</kbd>
        </div>
      </div>
      <p v-else class="muted" role="status">No command matches.</p>
    </div>
  </UiDialog>
</template>

<style scoped>
.item {
  padding: 4px 8px;
  border-radius: var(--radius);
  cursor: pointer;
}
.item:hover {
  background: var(--hover);
}
.item[aria-selected='true'] {
  background: var(--selected);
}
</style>

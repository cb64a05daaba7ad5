<script setup lang="ts">
import { computed, reactive } from 'vue';
import type { Run } from '../../main/api/runs';
import UiBadge from '../ui/UiBadge.vue';
import UiButton from '../ui/UiButton.vue';
import { useCommands } from '../ui/commands';
import { ACTIONS, type Action } from './actions';
import { stateOf } from './describe';

const { run } = defineProps<{ run: Run }>();

const busy = reactive(new Set<string>());
const state = computed(() => stateOf(run));
const keyOf = (action: Action): string => `${run.id} ${action.label}`;

async function perform(action: Action): Promise<void> {
  const key = keyOf(action);
  busy.add(key);
  try {
    await action.act(run);
  } finally {
    busy.delete(key);
  }
}

useCommands(
  ...ACTIONS.map((action) => ({
    id: `run.${action.label}`,
    title: action.title,
    enabled: () => action.offered(run) && !busy.has(keyOf(action)),
    run: () => perform(action),
  })),
);
</script>

<template>
  <h2 class="ellipsis name" :title="run.name">{{ run.name }}</h2>
  <UiBadge :tone="state.tone" role="status" aria-label="State of the run">{{ state.label }}</UiBadge>
  <span class="grow" />
  <template v-for="action in ACTIONS.filter(({ offered }) => offered(run))" :key="action.label">
    <UiButton
      v-if="action.iconOnly"
      variant="quiet"
      :icon="action.icon"
      :label="action.title"
      :disabled="busy.has(keyOf(action))"
      @click="perform(action)"
    />
    <UiButton v-else :icon="action.icon" :disabled="busy.has(keyOf(action))" @click="perform(action)">
      {{ action.label }}
    </UiButton>
  </template>
</template>

<style scoped>
/* A long name gives way, so that the buttons stay on its line. */
.name {
  flex: 100 1 0;
  min-width: 40px;
  max-width: max-content;
}
</style>

<script setup lang="ts">
import { SplitterGroup, SplitterPanel, SplitterResizeHandle } from 'reka-ui';

const { direction = 'horizontal', first = 50 } = defineProps<{
  /** Names the divider, and the place where its position is remembered. */
  label: string;
  direction?: 'horizontal' | 'vertical';
  /** The first pane's share, in percent. */
  first?: number;
}>();
</script>

<template>
  <SplitterGroup :direction :auto-save-id="label" class="grow">
    <SplitterPanel :default-size="first" :min-size="12" class="pane"><slot name="first" /></SplitterPanel>
    <SplitterResizeHandle class="handle" :aria-label="label" :aria-valuenow="first" />
    <SplitterPanel :default-size="100 - first" :min-size="12" class="pane"><slot name="second" /></SplitterPanel>
  </SplitterGroup>
</template>

<style scoped>
.pane {
  display: flex;
  flex-direction: column;
}
.handle {
  flex: 0 0 1px;
  background: var(--border);
}
.handle[data-state='hover'],
.handle[data-state='drag'] {
  outline: 1px solid var(--accent);
  background: var(--accent);
}
</style>

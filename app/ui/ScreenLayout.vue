<script setup lang="ts">
import { onActivated, onMounted, useTemplateRef } from 'vue';

const { sidebarWidth = 200 } = defineProps<{ title: string; sidebarWidth?: number }>();

const heading = useTemplateRef('heading');
let lastFocused: HTMLElement | undefined;

function remember({ target }: FocusEvent): void {
  lastFocused = target as HTMLElement;
}

/** The keyboard carries on where it left this screen, or else from the top. */
function takeFocus(): void {
  (lastFocused?.isConnected ? lastFocused : heading.value)?.focus({ preventScroll: true });
}
onMounted(takeFocus);
onActivated(takeFocus);
</script>

<template>
  <div
    class="screen grow"
    :style="{ gridTemplateColumns: `${$slots.sidebar ? `${sidebarWidth}px` : 'auto'} 1fr` }"
    @focusin="remember"
  >
    <div :class="['bar row', { side: $slots.sidebar }]">
      <h1 ref="heading" class="grow" tabindex="-1">{{ title }}</h1>
      <slot name="sidebar-actions" />
    </div>
    <div v-if="$slots.sidebar" class="side pane"><slot name="sidebar" /></div>
    <div class="bar row tools"><slot name="toolbar" /></div>
    <div :class="['pane', { wide: !$slots.sidebar }]"><slot /></div>
  </div>
</template>

<style scoped>
.screen {
  display: grid;
  grid-template-rows: auto minmax(0, 1fr);
}
.bar {
  flex-wrap: wrap;
  gap: 4px 8px;
  min-height: 40px;
  padding: 4px 8px 4px 12px;
  border-bottom: 1px solid var(--border);
}
.tools {
  grid-area: 1 / 2;
}
h1 {
  outline: none;
}
.side {
  gap: 0;
  border-right: 1px solid var(--border);
  background: var(--surface);
}
.pane {
  display: flex;
  flex-direction: column;
  min-width: 0;
  overflow: hidden;
}
.wide {
  grid-column: 1 / -1;
}
</style>

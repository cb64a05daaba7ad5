<script setup lang="ts">
const { sidebarWidth = 200 } = defineProps<{ title: string; sidebarWidth?: number }>();
</script>

<template>
  <div class="screen grow" :style="{ gridTemplateColumns: `${$slots.sidebar ? `${sidebarWidth}px` : 'auto'} 1fr` }">
    <div :class="['bar row', { side: $slots.sidebar }]">
      <h1 class="grow">{{ title }}</h1>
      <slot name="sidebar-actions" />
    </div>
    <div class="bar row"><slot name="toolbar" /></div>
    <div v-if="$slots.sidebar" class="side pane"><slot name="sidebar" /></div>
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

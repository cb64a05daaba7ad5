<script setup lang="ts">
import { onActivated, onMounted, useTemplateRef } from 'vue';

defineProps<{
  title: string;
  /** The sidebar holds a table rather than a list of names. */
  wide?: boolean;
}>();

const heading = useTemplateRef('heading');
// Hiding a screen takes it out of the document, which forgets the focus and how far everything was scrolled.
let lastFocused: HTMLElement | undefined;
const scrolled = new Map<Element, { top: number; left: number }>();

function rememberFocus({ target }: FocusEvent): void {
  lastFocused = target as HTMLElement;
}

function rememberScroll({ target }: Event): void {
  const element = target as Element;
  for (const other of scrolled.keys()) if (!other.isConnected) scrolled.delete(other);
  scrolled.set(element, { top: element.scrollTop, left: element.scrollLeft });
}

function carryOn(): void {
  for (const [element, position] of scrolled) element.scrollTo(position);
  (lastFocused?.isConnected ? lastFocused : heading.value)?.focus({ preventScroll: true });
}
onMounted(carryOn);
onActivated(carryOn);
</script>

<template>
  <div :class="['screen grow', { wide }]" @focusin="rememberFocus" @scroll.capture.passive="rememberScroll">
    <div class="bar row side">
      <h1 ref="heading" class="grow" tabindex="-1">{{ title }}</h1>
      <slot name="sidebar-actions" />
    </div>
    <div class="side pane"><slot name="sidebar" /></div>
    <div class="bar row tools"><slot name="toolbar" /></div>
    <div class="pane"><slot /></div>
  </div>
</template>

<style scoped>
.screen {
  display: grid;
  grid-template-rows: auto minmax(0, 1fr);
  grid-template-columns: clamp(176px, 11vw, 280px) 1fr;
}
.wide {
  grid-template-columns: clamp(min(370px, 35vw), 22vw, 560px) 1fr;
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
</style>

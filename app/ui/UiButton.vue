<script setup lang="ts">
import type { Component } from 'vue';

const { variant = 'normal', type = 'button' } = defineProps<{
  variant?: 'normal' | 'primary' | 'danger' | 'quiet' | 'link';
  type?: 'button' | 'submit';
  icon?: Component;
  /** The name of a button that shows only its icon. */
  label?: string;
}>();
</script>

<template>
  <button :type :class="['button', variant, { square: !$slots.default }]" :aria-label="label" :title="label">
    <component :is="icon" v-if="icon" :size="14" aria-hidden="true" />
    <slot />
  </button>
</template>

<style scoped>
.button {
  display: inline-flex;
  flex: none;
  align-items: center;
  justify-content: center;
  gap: 6px;
  height: 26px;
  padding: 0 10px;
  border: 1px solid var(--border);
  border-radius: var(--radius);
  background: var(--background);
  white-space: nowrap;
  cursor: pointer;
}
.square {
  width: 26px;
  padding: 0;
}
.quiet,
.link {
  border-color: transparent;
  background: none;
}
.link {
  gap: 4px;
  height: 24px;
  padding: 0 4px 0 0;
  color: var(--accent);
  font-size: 12px;
}
.button:hover:enabled {
  background: var(--hover);
}
.button.primary,
.button.primary:hover:enabled {
  border-color: var(--accent);
  background: var(--accent);
  color: var(--on-accent);
}
.primary:hover:enabled {
  filter: brightness(1.1);
}
.primary:focus-visible {
  outline-offset: 1px;
}
.danger {
  color: var(--error);
}
.button:disabled {
  opacity: 0.5;
  /* Most waits end before this shows, so buttons do not flicker. */
  transition: opacity 0s 0.15s;
  cursor: default;
}
</style>

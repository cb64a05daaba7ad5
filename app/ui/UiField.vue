<script setup lang="ts">
defineProps<{ label: string; hint?: string; error?: string; inline?: boolean }>();
</script>

<template>
  <label :class="['field', { inline }]" :title="hint">
    <span class="muted">{{ label }}</span>
    <slot />
    <span v-if="error" class="tone-error" role="alert">{{ error }}</span>
  </label>
</template>

<style scoped>
.field {
  display: flex;
  flex-direction: column;
  gap: 2px;
  min-width: 0;
}
.field > span {
  font-size: 12px;
}
.inline {
  flex-direction: row;
  align-items: center;
  gap: 6px;
  white-space: nowrap;
}
</style>

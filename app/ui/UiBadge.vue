<script setup lang="ts">
defineProps<{ tone?: 'good' | 'warning' | 'error' | 'info' }>();
</script>

<template>
  <span :class="['badge', tone ? `tone-${tone}` : 'muted']"><slot /></span>
</template>

<style scoped>
.badge {
  flex: none;
  padding: 0 7px;
  border: 1px solid color-mix(in srgb, currentColor 45%, transparent);
  border-radius: 9px;
  font-size: 11px;
  line-height: 16px;
  white-space: nowrap;
}
</style>

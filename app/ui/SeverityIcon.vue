<script setup lang="ts">
import { CircleAlert, Info, TriangleAlert } from '@lucide/vue';

const ICONS = { error: CircleAlert, warning: TriangleAlert, info: Info };

defineProps<{ severity: keyof typeof ICONS }>();
</script>

<template>
  <component :is="ICONS[severity]" :size="14" :class="`icon tone-${severity}`" role="img" :aria-label="severity" />
</template>

<style scoped>
.icon {
  flex: none;
}
</style>

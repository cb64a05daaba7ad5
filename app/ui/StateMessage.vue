<script setup lang="ts">
import { CircleAlert, LoaderCircle } from '@lucide/vue';

const { kind = 'empty' } = defineProps<{ kind?: 'empty' | 'loading' | 'error'; title: string; detail?: string }>();
</script>

<template>
  <div :class="['state column grow', kind]" :role="kind === 'error' ? 'alert' : 'status'">
    <LoaderCircle v-if="kind === 'loading'" :size="20" class="spinner muted" aria-hidden="true" />
    <CircleAlert v-if="kind === 'error'" :size="20" class="tone-error" aria-hidden="true" />
    <p class="title">{{ title }}</p>
    <p v-if="detail" class="detail muted">{{ detail }}</p>
    <div v-if="$slots.default" class="row"><slot /></div>
  </div>
</template>

<style scoped>
.state {
  align-items: center;
  justify-content: center;
  padding: 24px;
  text-align: center;
}
.title {
  font-weight: 600;
}
.detail {
  max-width: 72ch;
  overflow-wrap: anywhere;
  white-space: pre-wrap;
}
/* Most loads end before this shows, so screens do not flicker. */
.loading {
  animation: appear 0s 0.2s backwards;
}
@media (prefers-reduced-motion: no-preference) {
  .spinner {
    animation: spin 1s steps(12) infinite;
  }
}
@keyframes appear {
  from {
    visibility: hidden;
  }
}
@keyframes spin {
  to {
    rotate: 1turn;
  }
}
</style>

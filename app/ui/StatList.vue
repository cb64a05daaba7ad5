<script setup lang="ts">
export interface Stat {
  label: string;
  value: string | number;
  hint?: string;
  tone?: 'good' | 'warning' | 'error';
}

defineProps<{ stats: readonly Stat[] }>();
</script>

<template>
  <dl class="stats">
    <div v-for="{ label, value, hint, tone } in stats" :key="label" :title="hint">
      <dt class="muted">{{ label }}</dt>
      <dd :class="tone && `tone-${tone}`">{{ value }}</dd>
    </div>
  </dl>
</template>

<style scoped>
.stats {
  display: flex;
  flex: none;
  flex-wrap: wrap;
  gap: 6px 24px;
  margin: 0;
}
dt {
  font-size: 11px;
}
dd {
  margin: 0;
  font-size: 14px;
  font-variant-numeric: tabular-nums;
}
</style>

<script setup lang="ts">
import type { ExplainedHazard, ViewLink } from '../../main/api/graph';
import { formatBytes, formatCount } from '../../main/support/units';
import UiBadge from '../ui/UiBadge.vue';

defineProps<{ title: string; noun: string; total: number; hazards: readonly ExplainedHazard[] }>();
const emit = defineEmits<{ show: [dispatch: number] }>();

const KINDS = {
  'read-after-write': { label: 'Read after write', from: 'writes', to: 'reads' },
  'write-after-read': { label: 'Write after read', from: 'reads', to: 'writes' },
  'write-after-write': { label: 'Write after write', from: 'writes', to: 'writes' },
  ordering: { label: 'Ordering edge', from: 'writes', to: 'waits for' },
};

function chain(views: ViewLink[], storage: string): string {
  const link = ({ name, step, shape }: ViewLink, index: number): string =>
    [step, index === 0 ? (name ?? (step ? '' : storage)) : name, `[${shape.join(' × ')}]`].filter(Boolean).join(' ');
  return views.map(link).join(' → ');
}
</script>

<template>
  <div class="column grow scroll padded" tabindex="0" role="region" aria-label="Hazards">
    <h2 aria-live="polite">{{ title }}: {{ formatCount(total, noun) }}</h2>
    <p v-if="total === 0" class="muted">No data forces an order here.</p>
    <div v-for="(hazard, index) in hazards" :key="index" :class="['hazard', { missed: hazard.missed }]">
      <div class="summary row wrap">
        <strong>{{ KINDS[hazard.kind].label }}</strong>
        <span v-if="hazard.reason">{{ hazard.reason }}</span>
        <span v-else>{{ hazard.exact ? '' : 'at most ' }}{{ formatBytes(hazard.bytes) }} of {{ hazard.storage }}</span>
        <span v-if="hazard.to.level > hazard.from.level + 1" class="muted">
          from level {{ hazard.from.level }} to {{ hazard.to.level }}
        </span>
        <UiBadge v-if="hazard.missed" tone="error">No barrier covers it</UiBadge>
        <UiBadge v-else-if="hazard.critical" tone="info">Critical path</UiBadge>
      </div>
      <template v-for="end in ['from', 'to'] as const" :key="end">
        <button :title="hazard[end].scope" @click="emit('show', hazard[end].dispatch)">
          #{{ hazard[end].dispatch + 1 }} {{ hazard[end].operation }}
        </button>
        <span class="muted">{{ KINDS[hazard.kind][end] }}</span>
        <code>{{ chain(hazard[end].views, hazard.storage) }}</code>
      </template>
    </div>
    <p v-if="total > hazards.length" class="muted">The nearest {{ hazards.length }} are shown.</p>
  </div>
</template>

<style scoped>
.hazard {
  display: grid;
  grid-template-columns: max-content max-content 1fr;
  align-items: baseline;
  gap: 0 10px;
  padding-left: 10px;
  border-left: 3px solid var(--border);
}
.missed {
  border-color: var(--error);
}
.summary {
  grid-column: 1 / -1;
}
button {
  min-height: 24px;
  padding: 0;
  border: 0;
  background: none;
  color: var(--accent);
  text-align: left;
  cursor: pointer;
}
code {
  overflow-wrap: anywhere;
}
</style>

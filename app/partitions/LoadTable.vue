<script setup lang="ts">
import { computed } from 'vue';
import type { GraphName, PartitionReport } from '../../main/api/partitions';
import { sum } from '../../main/support/collections';
import { formatBytes } from '../../main/support/units';
import DataTable from '../ui/DataTable.vue';
import type { Column } from '../ui/data-table';
import { formatInteger } from '../ui/format';
import { palette } from '../ui/palette';
import type { Query } from '../ui/use-query';
import { GRAPHS } from './labels';

const { report, show, memory, measured } = defineProps<{
  report: PartitionReport;
  show: GraphName;
  memory: Query<number[]>;
  measured?: number[];
}>();
const focus = defineModel<number>('focus');

const graph = computed(() => report.graphs[show]);
const parts = computed(() => Array.from({ length: report.parts }, (_, part) => part));
const busiest = computed(() => Math.max(1, ...graph.value.edgesPerPart));
const planned = computed(() => (memory.loading.value || memory.error.value ? undefined : memory.data.value));

function figures(id: string, label: string, values: number[] | undefined, format = formatInteger): Column<number> {
  const text = (part: number): string => (values?.[part] === undefined ? '…' : format(values[part]));
  return { id, label, numeric: true, width: 'minmax(56px, 1fr)', value: (part) => values?.[part], text };
}

function bytes(id: string, label: string, values: number[] | undefined): Column<number> {
  return { ...figures(id, label, values, formatBytes), unit: 'bytes', width: 'minmax(68px, 1fr)' };
}

const columns = computed((): Column<number>[] => {
  const { edgesPerPart, traffic } = graph.value;
  return [
    { id: 'part', label: 'Part', width: '44px', value: (part) => part },
    { ...figures('edges', 'Edges', edgesPerPart), width: 'minmax(90px, 2fr)' },
    figures('nodes', 'Grid', report.graphs.m2g.destinationsPerPart),
    figures(
      'halo',
      'Halo',
      parts.value.map((part) => sum(traffic.map((row) => row[part]))),
    ),
    bytes('planned', 'Planned', planned.value),
    ...(measured ? [bytes('measured', 'Measured', measured)] : []),
  ];
});
</script>

<template>
  <div class="loads column">
    <h2 class="ellipsis" title="Memory is what a rank needs to train with one part to a process">
      {{ GRAPHS[show].label }} load, and memory per rank
    </h2>
    <p v-if="memory.error.value" class="tone-error" role="alert">{{ memory.error.value }}</p>
    <DataTable
      label="Load per part"
      :columns
      :rows="parts"
      :is-selected="(part) => part === focus"
      @select="(part) => (focus = part === focus ? undefined : part)"
    >
      <template #part="{ row }"
        ><span class="swatch" :style="{ background: palette.series(row) }" /> {{ row }}</template
      >
      <template #edges="{ row }">
        <div class="row">
          <span class="grow"
            ><span class="bar" :style="{ width: `${(100 * graph.edgesPerPart[row]) / busiest}%` }"
          /></span>
          {{ formatInteger(graph.edgesPerPart[row]) }}
        </div>
      </template>
    </DataTable>
  </div>
</template>

<style scoped>
.loads {
  gap: 2px;
}

.bar {
  display: block;
  height: 8px;
  border-radius: 2px;
  background: var(--accent);
}
</style>

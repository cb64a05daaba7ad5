<script setup lang="ts">
import { computed } from 'vue';
import type { TimeSplit } from '../../main/api/graph';
import { formatDuration } from '../../main/support/units';
import DataTable from '../ui/DataTable.vue';
import StateMessage from '../ui/StateMessage.vue';
import { api } from '../ui/api';
import type { Column } from '../ui/data-table';
import { formatValue } from '../ui/format';
import { useQuery } from '../ui/use-query';

type Row = TimeSplit & { rank: number };

const PARTS = [
  { id: 'compute', label: 'Compute' },
  { id: 'exchange', label: 'Exchange' },
  { id: 'wait', label: 'Wait' },
] as const;

const { runId } = defineProps<{ runId: string }>();
const { data, error } = useQuery((signal) => api.graph.rankTimes({ runId }, { signal }));

const rows = computed(() => data.value?.flatMap((split, rank): Row[] => (split ? [{ ...split, rank }] : [])));
const total = (row: Row): number => row.compute + row.exchange + row.wait;
const longest = computed(() => Math.max(...(rows.value ?? []).map(total)));

const columns: Column<Row>[] = [
  { id: 'rank', label: 'Rank', width: '50px', value: ({ rank }) => rank },
  ...PARTS.map(({ id, label }): Column<Row> => ({
    id,
    label: `${label} (ms)`,
    width: '110px',
    value: (row) => row[id],
  })),
  { id: 'total', label: 'One replay (ms)', value: total },
];
</script>

<template>
  <StateMessage v-if="error" kind="error" title="The ranks' plans could not be read" :detail="error" />
  <StateMessage v-else-if="!rows" kind="loading" title="Reading the ranks' plans" />
  <StateMessage v-else-if="!rows.length" title="This run did not time its dispatches" />
  <DataTable v-else label="Time per rank" :columns :rows>
    <template v-for="({ id }, i) in PARTS" :key="id" #[id]="{ row }">
      <span class="swatch" :style="{ background: `var(--series-${i})` }" /> {{ formatValue(row[id]) }}
    </template>
    <template #total="{ row }">
      <div class="bar" role="img" :aria-label="formatDuration(total(row))">
        <div
          v-for="({ id }, i) in PARTS"
          :key="id"
          :style="{ width: `${(100 * row[id]) / longest}%`, background: `var(--series-${i})` }"
        />
      </div>
    </template>
  </DataTable>
</template>

<style scoped>
.bar {
  display: flex;
  height: 12px;
}
</style>

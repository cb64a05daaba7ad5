<script setup lang="ts">
import { computed } from 'vue';
import type { SolveReport } from '../../../main/api/solver';
import { formatDuration } from '../../../main/support/units';
import DataTable from '../../ui/DataTable.vue';
import StateMessage from '../../ui/StateMessage.vue';
import type { Column } from '../../ui/data-table';

type Time = SolveReport['times'][number];
const { times } = defineProps<{ times: Time[] }>();

const total = computed(() => times.reduce((sum, { factorMs, solveMs }) => sum + factorMs + solveMs, 0));
const share = ({ factorMs, solveMs }: Time): number => (factorMs + solveMs) / total.value;
const duration = (id: 'factorMs' | 'solveMs', label: string): Column<Time> => ({
  id,
  label,
  value: (time) => time[id],
  text: (time) => formatDuration(time[id]),
  numeric: true,
  unit: 'ms',
  width: '60px',
});
const columns: Column<Time>[] = [
  { id: 'name', label: 'Part', value: ({ name }) => name, width: '76px' },
  duration('factorMs', 'Factor'),
  duration('solveMs', 'Solve'),
  { id: 'share', label: '%', value: (time) => 100 * share(time), width: '1fr' },
];
</script>

<template>
  <DataTable v-if="times.length > 0" class="grow" label="Time per level" :columns :rows="times">
    <template #share="{ row }">
      <span
        class="bar"
        role="img"
        :aria-label="`${Math.round(100 * share(row))}%`"
        :style="{ width: `${100 * share(row)}%` }"
      />
    </template>
  </DataTable>
  <StateMessage v-else title="Levels were not timed" detail="The plan has too many dispatches to time each one." />
</template>

<style scoped>
.bar {
  display: inline-block;
  min-width: 1px;
  height: 10px;
  background: var(--series-0);
}
</style>

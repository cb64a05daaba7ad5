<script setup lang="ts">
import { computed } from 'vue';
import type { SolveSummary } from '../../../main/api/solver';
import DataTable from '../../ui/DataTable.vue';
import type { Column } from '../../ui/data-table';

type Outcome = NonNullable<SolveSummary['systems']>[number];
type Row = Outcome & { index: number };

const { outcomes } = defineProps<{ outcomes: Outcome[] }>();
const selected = defineModel<number>({ required: true });

const rows = computed(() => outcomes.map((outcome, index): Row => ({ ...outcome, index })));
const chosen = computed(() => outcomes[selected.value]);
const figure = (id: 'backwardError' | 'conditionEstimate', label: string): Column<Row> => ({
  id,
  label,
  value: (row) => (row.status === 'solved' ? row[id] : undefined),
  text: (row) => (row.status === 'solved' ? row[id].toExponential(1) : ''),
  numeric: true,
  width: 'minmax(60px, 1fr)',
});
const columns: Column<Row>[] = [
  { id: 'index', label: 'System', value: ({ index }) => index + 1, numeric: true, width: '48px' },
  { id: 'status', label: 'Status', value: ({ status }) => status.replaceAll('-', ' '), width: 'minmax(132px, 2fr)' },
  figure('backwardError', 'Error'),
  figure('conditionEstimate', 'Condition'),
];
</script>

<template>
  <DataTable
    class="grow"
    label="Systems"
    :columns
    :rows
    :is-selected="({ index }) => index === selected"
    @select="selected = $event.index"
  />
  <p v-if="chosen && chosen.status !== 'solved'" class="tone-error">{{ chosen.message }}</p>
</template>

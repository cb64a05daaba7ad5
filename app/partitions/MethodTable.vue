<script setup lang="ts">
import { computed } from 'vue';
import type { MethodOutcome, PartitionReport, PartitionSummary } from '../../main/api/partitions';
import { sum } from '../../main/support/collections';
import DataTable from '../ui/DataTable.vue';
import type { Column } from '../ui/data-table';
import { formatInteger } from '../ui/format';
import { METHODS, excess } from './labels';

type Row = Omit<MethodOutcome, 'method'> & Pick<PartitionReport, 'method'>;

const { report, outcomes = [] } = defineProps<{ report: PartitionReport; outcomes?: MethodOutcome[] }>();

const rows = computed((): Row[] => (report.method === 'file' ? [report, ...outcomes] : outcomes));

function figure(
  label: string,
  of: (graphs: PartitionSummary) => number,
  format: (value: number) => string,
): Column<Row> {
  const text = ({ graphs }: Row): string => (graphs ? format(of(graphs)) : '–');
  return { id: label, label, numeric: true, value: ({ graphs }) => graphs && of(graphs), text };
}

const columns: Column<Row>[] = [
  { id: 'method', label: 'Method', width: '76px', value: ({ method }) => METHODS[method].label },
  { ...figure('Mesh', ({ mesh }) => mesh.imbalance, excess), unit: 'imbalance' },
  { ...figure('Grid', ({ m2g }) => m2g.imbalance, excess), unit: 'imbalance' },
  figure('Mesh halo', ({ mesh }) => mesh.halo, formatInteger),
  figure('All halos', (graphs) => sum(Object.values(graphs).map(({ halo }) => halo)), formatInteger),
];
</script>

<template>
  <div class="methods column">
    <h2 class="ellipsis">Imbalance and halo by method</h2>
    <DataTable label="Methods side by side" :columns :rows>
      <template #method="{ row }">
        <component
          :is="row.method === report.method ? 'strong' : 'span'"
          :title="row.problem ?? METHODS[row.method].hint"
        >
          {{ METHODS[row.method].label }}
        </component>
      </template>
    </DataTable>
  </div>
</template>

<style scoped>
.methods {
  gap: 2px;
}
</style>

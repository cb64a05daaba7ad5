<script setup lang="ts">
import { watch } from 'vue';
import type { Run } from '../../main/api/runs';
import { formatBytes } from '../../main/support/units';
import DataTable from '../ui/DataTable.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import { api, desktop } from '../ui/api';
import type { Column } from '../ui/data-table';
import { useQuery } from '../ui/use-query';

const COLUMNS: Column<{ path: string; size: number }>[] = [
  { id: 'path', label: 'File', value: ({ path }) => path },
  {
    id: 'size',
    label: 'Size',
    unit: 'bytes',
    value: ({ size }) => size,
    text: ({ size }) => formatBytes(size),
    numeric: true,
    width: '90px',
  },
  { id: 'show', label: 'Folder', value: () => '', width: '60px' },
];

const { run } = defineProps<{ run: Run }>();
const { id } = run;
const { data: files, error, reload } = useQuery((signal) => api.runs.files({ id }, { signal }));
watch(() => run.state, reload);
</script>

<template>
  <StateMessage v-if="error" kind="error" title="The files could not be listed" :detail="error" />
  <DataTable v-else-if="files?.length" label="Files of the run" :columns="COLUMNS" :rows="files">
    <template #show="{ row }">
      <UiButton variant="quiet" @click="desktop.reveal({ path: `${run.dir}/${row.path}` })">Show</UiButton>
    </template>
  </DataTable>
  <StateMessage
    v-else-if="files"
    title="No files"
    detail="What a program writes in the folder $SLIPWAY_RESULTS is kept with its run, and appears here."
  />
</template>

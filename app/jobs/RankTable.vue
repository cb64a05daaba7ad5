<script setup lang="ts">
import { computed, shallowRef } from 'vue';
import type { Rank, Target } from '../../main/api/jobs';
import DataTable from '../ui/DataTable.vue';
import StateMessage from '../ui/StateMessage.vue';
import { api } from '../ui/api';
import type { Column } from '../ui/data-table';
import { useQuery } from '../ui/use-query';

const props = defineProps<{ file: string; text: string; target: Target }>();

const { data: plan } = useQuery((signal) =>
  api.jobs.plan({ file: props.file, text: props.text, ...props.target }, { signal }),
);

const chosen = shallowRef<number>();
const shown = computed(() => plan.value?.ranks.find(({ rank }) => rank === chosen.value));

const environmentOf = ({ env }: Rank): string =>
  Object.entries(env)
    .map((entry) => entry.join('='))
    .join(' ');

const columns = computed((): Column<Rank>[] => [
  { id: 'rank', label: 'Rank', value: ({ rank }) => rank, numeric: true, width: '64px' },
  { id: 'group', label: 'Group', value: ({ group }) => plan.value?.groups[group] },
  { id: 'node', label: 'Node', value: ({ node }) => node },
  { id: 'cores', label: 'Cores', value: ({ cores }) => cores.join(' ') },
  { id: 'devices', label: 'Devices', value: ({ devices }) => devices.join(' ') },
  { id: 'hcas', label: 'HCAs', value: ({ hcas }) => hcas.join(' ') },
  { id: 'env', label: 'Environment', width: 'minmax(150px, 3fr)', value: environmentOf },
]);
</script>

<template>
  <template v-if="plan">
    <DataTable
      label="Ranks"
      :columns
      :rows="plan.ranks"
      :is-selected="({ rank }) => rank === chosen"
      @select="chosen = $event.rank"
    />
    <p v-if="shown" class="environment mono" role="status">{{ environmentOf(shown) }}</p>
  </template>
  <StateMessage v-else kind="loading" title="Placing the ranks" />
</template>

<style scoped>
.environment {
  padding: 6px 12px;
  border-top: 1px solid var(--border);
  overflow-wrap: anywhere;
}
</style>

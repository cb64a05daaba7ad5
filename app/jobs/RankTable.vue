<script setup lang="ts">
import { computed, shallowRef, watch } from 'vue';
import type { Rank, Target } from '../../main/api/jobs';
import DataTable from '../ui/DataTable.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiField from '../ui/UiField.vue';
import { api } from '../ui/api';
import type { Column } from '../ui/data-table';
import { formatInteger } from '../ui/format';
import { useQuery } from '../ui/use-query';

const PAGE = 10_000;

const props = defineProps<{ file: string; text: string; target: Target }>();

const from = shallowRef(0);
const { data: plan, error } = useQuery((signal) =>
  api.jobs.ranks({ file: props.file, text: props.text, ...props.target, from: from.value, count: PAGE }, { signal }),
);
const pages = computed(() => {
  const total = plan.value?.total ?? 0;
  return Array.from({ length: Math.ceil(total / PAGE) }, (_, page) => page * PAGE).map((first) => ({
    first,
    label: `ranks ${formatInteger(first)} to ${formatInteger(Math.min(total, first + PAGE) - 1)}`,
  }));
});
watch(pages, ({ length }) => from.value >= length * PAGE && (from.value = 0));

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
  <StateMessage v-if="error" kind="error" title="The ranks cannot be listed" :detail="error" />
  <template v-else-if="plan">
    <UiField v-if="pages.length > 1" label="Show" inline class="pages">
      <select v-model="from">
        <option v-for="{ first, label } in pages" :key="first" :value="first">{{ label }}</option>
      </select>
    </UiField>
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
.pages {
  padding: 4px 12px;
}
.environment {
  padding: 6px 12px;
  border-top: 1px solid var(--border);
  overflow-wrap: anywhere;
}
</style>

<script setup lang="ts">
import { RefreshCw } from '@lucide/vue';
import { computed, shallowRef, watch } from 'vue';
import DataTable from '../ui/DataTable.vue';
import ScreenLayout from '../ui/ScreenLayout.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import { api } from '../ui/api';
import { useCommands } from '../ui/commands';
import { navigate, useSelection } from '../ui/navigation';
import { useQuery } from '../ui/use-query';
import QueuedJobDetail from './QueuedJobDetail.vue';
import RunActions from './RunActions.vue';
import RunDetail from './RunDetail.vue';
import RunState from './RunState.vue';
import { COLUMNS, type Row, filterRows, hasKey, runRow, withoutOwn } from './rows';
import { runs, runsError, watchRuns } from './run-list';
import { useQueue } from './use-queue';

const selection = useSelection('runs');
const overlaid = shallowRef<string[]>([]);
const filter = shallowRef('');
const queueHost = shallowRef('');

const hosts = useQuery(() => api.hosts.list());
const queue = useQueue(queueHost);

// The rows stay the same objects while runs only make progress, so that a long queue is not sorted again each time.
const own = computed<Row[]>((before) => {
  const now = (runs.value ?? []).map(runRow);
  return before && JSON.stringify(before) === JSON.stringify(now) ? before : now;
});
const others = computed(() => {
  const { host = '', rows = [] } = queue.data.value ?? {};
  return host === queueHost.value ? withoutOwn(rows, own.value, host) : [];
});
const runsById = computed(() => new Map(runs.value?.map((run) => [run.id, run])));
const shownOthers = computed(() => filterRows(others.value, filter.value));
const rows = computed(() => filterRows(own.value, filter.value).concat(shownOthers.value));

// This is asked of every row, so it reads nothing reactive.
const isSelected = computed(() => hasKey(selection.value, ...overlaid.value));
const run = computed(() => runsById.value.get(selection.value ?? ''));
const job = computed(() => (run.value ? undefined : others.value.find(hasKey(selection.value))?.job));
const overlayIds = computed(() =>
  overlaid.value.filter((id) => runs.value?.some((other) => other.id === id && other.kind === run.value?.kind)),
);

function select({ key, job: isOthers }: Row, { ctrlKey, metaKey, shiftKey }: MouseEvent | KeyboardEvent): void {
  if (!(ctrlKey || metaKey || shiftKey) || !run.value || isOthers) [selection.value, overlaid.value] = [key, []];
  else if (overlaid.value.includes(key)) overlaid.value = overlaid.value.filter((id) => id !== key);
  else if (key !== selection.value) overlaid.value = [...overlaid.value, key];
}

async function refresh(): Promise<void> {
  watchRuns();
  hosts.reload();
  queue.reload();
  await api.runs.list({ refresh: true });
}

watch(selection, () => (overlaid.value = []));
watch(
  runs,
  (list, before) => {
    const gone = before?.some(({ id }) => id === selection.value) && !run.value;
    if (selection.value === undefined || gone) selection.value = list?.[0]?.id;
  },
  { immediate: true },
);
watchRuns();
useCommands({ id: 'runs.refresh', title: 'Refresh the runs', keys: 'F5', run: refresh });
</script>

<template>
  <ScreenLayout title="Runs" wide>
    <template #sidebar-actions>
      <select v-if="hosts.data.value?.length" v-model="queueHost" class="hosts" aria-label="Also list the queue of">
        <option value="">My runs only</option>
        <option v-for="{ name } in hosts.data.value" :key="name" :value="name">With the queue of {{ name }}</option>
      </select>
      <UiButton variant="quiet" :icon="RefreshCw" label="Refresh (F5)" @click="refresh" />
    </template>
    <template #sidebar>
      <input
        v-model="filter"
        class="filter"
        type="search"
        aria-label="Filter"
        placeholder="Filter by name, state, host or id"
      />
      <p v-if="queue.error.value" class="padded tone-error" role="alert">{{ queue.error.value }}</p>
      <p
        v-else-if="queueHost && !(queue.data.value?.host === queueHost && queue.data.value.isWhole)"
        class="hint muted"
        role="status"
      >
        Reading the queue of {{ queueHost }}…
      </p>
      <DataTable
        v-if="rows.length"
        label="Runs"
        :aria-busy="queue.loading.value"
        :columns="COLUMNS"
        :rows
        :is-selected
        @select="select"
      >
        <template #name="{ row }">
          <div :class="['ellipsis', { muted: row.job }]" :title="row.name">{{ row.name }}</div>
        </template>
        <template #where="{ row }">
          <div class="ellipsis" :title="row.where">{{ row.where }}</div>
        </template>
        <template #state="{ row: { key, label, tone, job: queued } }">
          <RunState :label :tone :run="runsById.get(key)" :explanation="queued?.explanation" />
        </template>
      </DataTable>
      <p v-else-if="filter" class="padded muted">Nothing matches the filter.</p>
      <p v-if="run?.kind === 'train' && !overlaid.length" class="hint muted">
        Ctrl-click or Shift+↑↓ overlays other runs.
      </p>
    </template>
    <template #toolbar>
      <RunActions v-if="run" :run />
      <h2 v-else-if="job" class="ellipsis">{{ job.name }}</h2>
    </template>

    <StateMessage v-if="runsError" kind="error" title="The runs could not be read" :detail="runsError">
      <UiButton @click="refresh">Try again</UiButton>
    </StateMessage>
    <RunDetail v-else-if="run" :key="run.id" :run :overlay-ids />
    <QueuedJobDetail v-else-if="job" :job />
    <StateMessage v-else-if="!runs" kind="loading" title="Reading the runs" />
    <StateMessage v-else-if="rows.length" title="Choose a run from the list" />
    <StateMessage v-else title="Nothing has run yet" detail="Open a job and run it here, or on a host.">
      <UiButton variant="primary" @click="navigate('jobs')">Go to Jobs</UiButton>
    </StateMessage>
  </ScreenLayout>
</template>

<style scoped>
.hosts {
  max-width: 240px;
}
.filter {
  margin: 8px;
}
.hint {
  padding: 6px 12px;
  font-size: 12px;
}
</style>

<script setup lang="ts">
import { RefreshCw } from '@lucide/vue';
import { useIntervalFn } from '@vueuse/core';
import { computed, onActivated, onDeactivated, shallowRef, watch } from 'vue';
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
import { percent } from './describe';
import { COLUMNS, type Row, filterRows, queueRows, runRow } from './rows';
import { runs, runsError, watchRuns } from './run-list';

const QUEUE_EVERY_MS = 30_000;

const selection = useSelection('runs');
const overlaid = shallowRef<string[]>([]);
const filter = shallowRef('');
const queueHost = shallowRef('');

const hosts = useQuery(() => api.hosts.list());
const queue = useQuery(async (signal) => {
  const host = queueHost.value;
  return { host, jobs: host ? await api.hosts.queue({ host }, { signal }) : [] };
});
// After a failure, asking again could mean asking the user for a password again.
const polling = useIntervalFn(() => queue.loading.value || queue.error.value || queue.reload(), QUEUE_EVERY_MS);

// As text, so that the 50,000 rows of a queue are not built again whenever a run makes progress.
const ownJobIds = computed(() =>
  (runs.value ?? []).map(({ remote }) => (remote?.host === queueHost.value ? remote.jobId : '')).join(' '),
);
const others = computed(() => {
  const { host = '', jobs = [] } = queue.data.value ?? {};
  return host === queueHost.value ? queueRows(host, jobs, new Set(ownJobIds.value.split(' '))) : [];
});
const own = computed(() => (runs.value ?? []).map(runRow));
const shownOthers = computed(() => filterRows(others.value, filter.value));
const rows = computed(() => filterRows(own.value, filter.value).concat(shownOthers.value));

const isCurrent = ({ key }: Row): boolean => key === selection.value;
const run = computed(() => own.value.find(isCurrent)?.run);
const job = computed(() => (run.value ? undefined : others.value.find(isCurrent)?.job));
const overlayIds = computed(() =>
  overlaid.value.filter((id) => runs.value?.some((other) => other.id === id && other.kind === run.value?.kind)),
);

function select({ key, run: clicked }: Row, { ctrlKey, metaKey, shiftKey }: MouseEvent | KeyboardEvent): void {
  if (!(ctrlKey || metaKey || shiftKey) || !run.value || !clicked) [selection.value, overlaid.value] = [key, []];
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
onActivated(polling.resume);
onDeactivated(polling.pause);
useCommands({ id: 'runs.refresh', title: 'Refresh the runs', keys: 'F5', run: refresh });
</script>

<template>
  <ScreenLayout title="Runs" :sidebar-width="370">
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
      <DataTable
        v-if="rows.length"
        label="Runs"
        :columns="COLUMNS"
        :rows
        :is-selected="(row) => isCurrent(row) || overlaid.includes(row.key)"
        @select="select"
      >
        <template #name="{ row }">
          <span :class="{ muted: row.job }" :title="row.name">{{ row.name }}</span>
        </template>
        <template #where="{ row }">
          <span :title="row.where">{{ row.where }}</span>
        </template>
        <template #state="{ row }">
          <span :class="row.tone ? `tone-${row.tone}` : 'muted'" :title="row.run?.reason ?? row.job?.explanation">
            <template v-if="row.run?.state === 'running' && row.run.progress?.total">
              {{ percent(row.run.progress.done / row.run.progress.total) }} done
            </template>
            <template v-else>{{ row.label }}</template>
          </span>
        </template>
      </DataTable>
      <p v-else-if="filter" class="padded muted">Nothing matches the filter.</p>
      <p v-if="run?.kind === 'train' && !overlaid.length" class="hint muted">Ctrl-click other runs to overlay them.</p>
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

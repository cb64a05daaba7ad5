<script setup lang="ts">
import { computed, shallowRef, watch } from 'vue';
import type { PlanReport, ProgramRun } from '../../main/api/graph';
import { formatBytes, formatDuration } from '../../main/support/units';
import DataTable from '../ui/DataTable.vue';
import SplitPane from '../ui/SplitPane.vue';
import StatList, { type Stat } from '../ui/StatList.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiTabs from '../ui/UiTabs.vue';
import { api } from '../ui/api';
import { formatInteger } from '../ui/format';
import { useQuery } from '../ui/use-query';
import HazardList from './HazardList.vue';
import MemoryMap from './MemoryMap.vue';
import PlanTimeline from './PlanTimeline.vue';
import RankTimes from './RankTimes.vue';
import { POLICY_COLUMNS, VALUE_COLUMNS, dispatchColumns } from './tables';
import type { Focus } from './timeline-layout';

export type PlanSource = { text: string } | { runId: string; rank: number };

const { source, report, outcome } = defineProps<{ source: PlanSource; report: PlanReport; outcome?: ProgramRun }>();

const plan = computed(() => ({ ...report.plan, milliseconds: outcome?.plan.milliseconds ?? report.plan.milliseconds }));
const dispatches = computed(() => [...report.plan.dispatches.keys()]);

// A choice lasts as long as the plan that it was made in. Until then, a plan opens on what most needs explaining.
const choice = shallowRef<{ report: PlanReport; focus: Focus | undefined }>();
const focus = computed({
  get(): Focus | undefined {
    if (choice.value?.report === report) return choice.value.focus;
    return report.plan.barriers > 0 && report.plan.missed.length === 0 ? { barrier: 0 } : undefined;
  },
  set: (focus) => (choice.value = { report, focus }),
});

const tab = shallowRef('why');
const orderingEdges = computed(() => report.plan.hazards.filter(({ kind }) => kind === 'ordering').length);
watch(orderingEdges, (count) => count === 0 && tab.value === 'ordering' && (tab.value = 'why'));
const listsOrdering = computed(() => tab.value === 'ordering');

const { data: explained } = useQuery((signal) => {
  const of = listsOrdering.value ? 'ordering' : (focus.value ?? (report.plan.missed.length > 0 ? 'missed' : undefined));
  const asked = report;
  return (
    of && api.graph.hazards({ source, policy: asked.plan.policy, of }, { signal }).then((all) => ({ ...all, asked }))
  );
});
const hazards = computed(() => (explained.value?.asked === report ? explained.value.hazards : []));

// Of a barrier's hazards, those that merely pass it on their way to a later level would bury the rest.
const arrows = computed(() => {
  const shown = focus.value;
  if (listsOrdering.value) return report.plan.hazards.filter(({ kind }) => kind === 'ordering');
  return hazards.value
    .filter(({ to }) => !shown || 'dispatch' in shown || to.level === shown.barrier + 1)
    .map(({ from, to, kind }) => ({ from: from.dispatch, to: to.dispatch, kind }));
});

const question = computed(() => {
  const shown = focus.value;
  if (!shown) return 'Missed by this policy';
  if ('barrier' in shown) return `Barrier between levels ${shown.barrier} and ${shown.barrier + 1}`;
  const { operation, scope } = report.plan.dispatches[shown.dispatch];
  return `#${shown.dispatch + 1} ${operation}${scope && ` in ${scope}`}`;
});

const stats = computed((): Stat[] => {
  const { barriers, missed, memory, approximate } = report.plan;
  const time = outcome?.replayMs;
  return [
    { label: 'Dispatches', value: formatInteger(dispatches.value.length) },
    {
      label: 'Barriers',
      value: formatInteger(barriers),
      tone: barriers > report.fewestBarriers ? 'warning' : undefined,
    },
    {
      label: 'Fewest possible',
      value: `${approximate ? 'at most ' : ''}${formatInteger(report.fewestBarriers)}`,
      hint: approximate
        ? 'So many views overlap that groups of them were treated as one'
        : 'The longest chain of hazards, minus one',
    },
    { label: 'Missed hazards', value: formatInteger(missed.length), tone: missed.length ? 'error' : 'good' },
    { label: 'Memory', value: formatBytes(memory.arenaBytes + memory.persistentBytes) },
    ...(time === undefined ? [] : [{ label: 'Replay', value: formatDuration(time), hint: `On ${outcome?.device}` }]),
  ];
});

const tabs = computed(() => [
  { id: 'why', label: 'Why' },
  ...(orderingEdges.value > 0 ? [{ id: 'ordering', label: 'Ordering edges' }] : []),
  { id: 'policies', label: 'Policies' },
  { id: 'dispatches', label: 'Dispatches' },
  { id: 'memory', label: 'Memory' },
  'runId' in source ? { id: 'result', label: 'Ranks' } : { id: 'result', label: 'Values' },
]);
watch(
  () => outcome,
  () => outcome && (tab.value = 'result'),
);

function explain(shown: Focus | undefined): void {
  focus.value = shown;
  tab.value = 'why';
}
</script>

<template>
  <SplitPane label="Timeline and details" direction="vertical" :first="56">
    <template #first>
      <div class="column grow padded">
        <StatList :stats />
        <PlanTimeline :model-value="focus" :plan :arrows @update:model-value="explain" />
      </div>
    </template>
    <template #second>
      <UiTabs v-model="tab" label="Details of the plan" :tabs>
        <template #why>
          <HazardList
            v-if="explained"
            :title="question"
            noun="hazard"
            :total="explained.total"
            :hazards
            @show="focus = { dispatch: $event }"
          />
          <StateMessage v-else title="Click a barrier or a dispatch to see what it waits for" />
        </template>
        <template #ordering>
          <HazardList
            title="Work held back to save memory"
            noun="edge"
            :total="orderingEdges"
            :hazards="hazards.filter(({ kind }) => kind === 'ordering')"
            @show="explain({ dispatch: $event })"
          />
        </template>
        <template #policies><DataTable label="Policies" :columns="POLICY_COLUMNS" :rows="report.policies" /></template>
        <template #dispatches>
          <DataTable
            label="Dispatches"
            :columns="dispatchColumns(plan)"
            :rows="dispatches"
            :is-selected="(row) => !!focus && 'dispatch' in focus && focus.dispatch === row"
            @select="focus = { dispatch: $event }"
          />
        </template>
        <template #memory><MemoryMap :plan /></template>
        <template #result>
          <RankTimes v-if="'runId' in source" :run-id="source.runId" />
          <DataTable v-else-if="outcome?.tensors" label="Values" :columns="VALUE_COLUMNS" :rows="outcome.tensors" />
          <StateMessage v-else title="Run the program to see its tensors and the time of each dispatch" />
        </template>
      </UiTabs>
    </template>
  </SplitPane>
</template>

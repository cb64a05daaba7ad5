<script setup lang="ts">
import { computed, ref } from 'vue';
import type { SolveSummary } from '../../../main/api/solver';
import StatList from '../../ui/StatList.vue';
import StateMessage from '../../ui/StateMessage.vue';
import UiChoice from '../../ui/UiChoice.vue';
import LevelTimes from './LevelTimes.vue';
import SolutionFigure from './SolutionFigure.vue';
import SparsityFigure from './SparsityFigure.vue';
import SystemTable from './SystemTable.vue';
import { statsOf } from './stats';
import { useSolveReport } from './use-solve-report';

const { runId } = defineProps<{ runId: string }>();
const { run, report, absence } = useSolveReport(() => runId);
const summary = computed(() => run.value?.summary as SolveSummary | undefined);
const system = ref(0);
const side = ref<'matrix' | 'levels' | 'systems'>('matrix');
const sides = computed(() => [
  { value: 'matrix' as const, label: 'Matrix' },
  { value: 'levels' as const, label: 'Levels' },
  ...(summary.value?.systems ? [{ value: 'systems' as const, label: 'Systems' }] : []),
]);
</script>

<template>
  <div v-if="report" :key="runId" class="column grow padded scroll">
    <StatList v-if="summary" :stats="statsOf(summary)" />
    <div :class="['panels grow', { halves: side === 'systems' }]">
      <SolutionFigure v-model:system="system" :run-id :report :listed="Boolean(summary?.systems)" />
      <div class="column">
        <div class="row wrap">
          <UiChoice v-model="side" label="Details" :options="sides" />
        </div>
        <SparsityFigure v-if="side === 'matrix'" class="grow" :report />
        <LevelTimes v-else-if="side === 'levels'" :times="report.times" />
        <SystemTable v-else-if="summary?.systems" v-model="system" :outcomes="summary.systems" />
      </div>
    </div>
  </div>
  <StateMessage v-else v-bind="absence" />
</template>

<style scoped>
.panels {
  display: grid;
  grid-template-columns: minmax(0, 3fr) minmax(0, 2fr);
  gap: 16px;
  min-height: 300px;
  margin-top: 12px;
}
.halves {
  grid-template-columns: repeat(2, minmax(0, 1fr));
}
</style>

<script setup lang="ts">
import { computed, shallowRef, watch } from 'vue';
import type { Run } from '../../main/api/runs';
import { RESULTS } from '../results/screens';
import PointTable from '../results/sweep/PointTable.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import UiTabs from '../ui/UiTabs.vue';
import { api } from '../ui/api';
import { useQuery } from '../ui/use-query';
import { usePolling } from '../ui/visibility';
import LogViewer from './LogViewer.vue';
import RunFiles from './RunFiles.vue';
import RunStatus from './RunStatus.vue';
import RunText from './RunText.vue';
import { VIEWS } from './actions';
import { isLive } from './describe';

const POINTS_EVERY_MS = 1000;

const { run, overlayIds } = defineProps<{ run: Run; overlayIds: string[] }>();
// The screen makes a new one of these for each run.
const { id, kind, sweep } = run;

const results = RESULTS[sweep?.kind ?? kind];
const tabs = [
  ...(sweep ? [{ id: 'points', label: 'Points' }] : []),
  ...(results ? [{ id: 'results', label: 'Results' }] : []),
  { id: 'stdout', label: 'Output' },
  { id: 'stderr', label: 'Errors' },
  { id: 'files', label: 'Files' },
  { id: 'job', label: 'Job' },
  { id: 'script', label: 'Script' },
];
const tab = shallowRef(!results && run.state === 'failed' && run.exitCode ? 'stderr' : tabs[0].id);

const point = shallowRef(0);
const { data: points, error, loading, reload } = useQuery((signal) => sweep && api.sweeps.points({ id }, { signal }));
usePolling(() => sweep && isLive(run) && !loading.value && reload(), POINTS_EVERY_MS);
watch(() => run.state, reload);

const runId = computed(() => (sweep ? `${id}/${point.value}` : id));
const overlay = computed(() => (kind === 'train' ? { overlayIds } : {}));
</script>

<template>
  <RunStatus :run />
  <UiTabs v-model="tab" label="Parts of the run" :tabs>
    <template v-if="points && ['points', 'results'].includes(tab)" #actions>
      <select v-if="tab === 'results'" v-model="point" aria-label="Point" class="point">
        <option v-for="({ name }, index) in points" :key="index" :value="index">Point {{ index }}: {{ name }}</option>
      </select>
      <UiButton
        v-for="{ label, icon, act } in VIEWS.filter(({ offered }) => offered(points![point]))"
        :key="label"
        variant="quiet"
        :icon
        :label="`${label} of point ${point}`"
        @click="act(points[point])"
      />
    </template>
    <template #points>
      <StateMessage v-if="error" kind="error" title="The points could not be read" :detail="error" />
      <PointTable v-else-if="sweep && points" v-model="point" :sweep :points @open="tab = 'results'" />
    </template>
    <template #results><component :is="results" :key="runId" :run-id v-bind="overlay" /></template>
    <template #stdout><LogViewer :id log="stdout" :live="isLive(run)" /></template>
    <template #stderr><LogViewer :id log="stderr" :live="isLive(run)" /></template>
    <template #files><RunFiles :run /></template>
    <template #job><RunText :run path="job.yaml" language="yaml" /></template>
    <template #script><RunText :run path="job.sh" language="shell" /></template>
  </UiTabs>
</template>

<style scoped>
.point {
  max-width: 40%;
}
</style>

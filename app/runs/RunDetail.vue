<script lang="ts">
import { type Component, computed, defineAsyncComponent, shallowRef } from 'vue';

const RESULTS = new Map(
  Object.entries(import.meta.glob<Component>('../results/*/*Results.vue', { import: 'default' })).map(
    ([path, load]) => [path.split('/')[2], defineAsyncComponent(load)],
  ),
);
</script>

<script setup lang="ts">
import type { Run } from '../../main/api/runs';
import UiTabs from '../ui/UiTabs.vue';
import LogViewer from './LogViewer.vue';
import RunFiles from './RunFiles.vue';
import RunStatus from './RunStatus.vue';
import RunText from './RunText.vue';
import { isLive } from './describe';

const { run, overlayIds } = defineProps<{ run: Run; overlayIds: string[] }>();

const results = RESULTS.get(run.kind);
const tabs = [
  ...(results ? [{ id: 'results', label: 'Results' }] : []),
  { id: 'stdout', label: 'Output' },
  { id: 'stderr', label: 'Errors' },
  { id: 'files', label: 'Files' },
  { id: 'job', label: 'Job' },
  { id: 'script', label: 'Script' },
];
const tab = shallowRef(!results && run.state === 'failed' && run.exitCode ? 'stderr' : tabs[0].id);
const overlay = computed(() => (overlayIds.length > 0 ? { overlayIds } : {}));
</script>

<template>
  <RunStatus :run />
  <UiTabs v-model="tab" label="Parts of the run" :tabs>
    <template #results><component :is="results" :run-id="run.id" v-bind="overlay" /></template>
    <template #stdout><LogViewer :id="run.id" log="stdout" :live="isLive(run)" /></template>
    <template #stderr><LogViewer :id="run.id" log="stderr" :live="isLive(run)" /></template>
    <template #files><RunFiles :run /></template>
    <template #job><RunText :run path="job.yaml" /></template>
    <template #script><RunText :run path="job.sh" /></template>
  </UiTabs>
</template>

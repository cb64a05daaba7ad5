<script setup lang="ts">
import { computed, shallowRef } from 'vue';
import type { PartitionSource } from '../../main/api/partitions';
import { isPartitioned, runItem } from '../runs/describe';
import { runsWithPoint, watchRuns } from '../runs/run-list';
import ItemList from '../ui/ItemList.vue';
import ScreenLayout from '../ui/ScreenLayout.vue';
import { useSelection } from '../ui/navigation';
import PartitionBoard from './PartitionBoard.vue';
import RunPartitions from './RunPartitions.vue';
import SourceControls from './SourceControls.vue';
import HierarchyExplorer from './hierarchy/HierarchyExplorer.vue';
import RunHierarchy from './hierarchy/RunHierarchy.vue';

// A run's id never starts with a colon.
const GRAPHCAST = { id: ':graphcast', label: 'GraphCast', detail: 'Try any grid and mesh' };
const SOLVER = { id: ':solver', label: 'Solver', detail: 'Try any size of system' };

watchRuns();
const selection = useSelection('partitions');
const partitioned = computed(() => runsWithPoint(selection.value).filter(isPartitioned));
const run = computed(() => partitioned.value.find(({ id }) => id === selection.value));
const selected = computed({
  get: () => run.value?.id ?? (selection.value === SOLVER.id ? SOLVER.id : GRAPHCAST.id),
  set: (id) => (selection.value = id),
});
const items = computed(() => [GRAPHCAST, SOLVER, ...partitioned.value.map(runItem)]);

const source = shallowRef<PartitionSource>({ grid: '256x512', level: 6, parts: 8, method: 'balanced' });
</script>

<template>
  <ScreenLayout title="Partitions">
    <template #sidebar><ItemList v-model="selected" label="What to partition" :items /></template>
    <template #toolbar>
      <SourceControls v-if="selected === GRAPHCAST.id" v-model="source" />
      <h2 v-else class="ellipsis">{{ run?.name ?? SOLVER.label }}</h2>
    </template>
    <PartitionBoard v-if="selected === GRAPHCAST.id" :source />
    <RunPartitions v-else-if="run?.kind === 'train'" :key="run.id" :run-id="run.id" />
    <RunHierarchy v-else-if="run" :key="`${run.id} solve`" :run-id="run.id" />
    <HierarchyExplorer v-else />
  </ScreenLayout>
</template>

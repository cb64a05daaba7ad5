<script setup lang="ts">
import { useSolveReport } from '../../results/solve/use-solve-report';
import StateMessage from '../../ui/StateMessage.vue';
import HierarchyView from './HierarchyView.vue';

const { runId } = defineProps<{ runId: string }>();
const { report, absence } = useSolveReport(() => runId);
</script>

<template>
  <div v-if="report" class="column grow padded"><HierarchyView :hierarchy="report.hierarchy" /></div>
  <StateMessage v-else v-bind="absence" />
</template>

<script setup lang="ts">
import HierarchyExplorer from './HierarchyExplorer.vue';
import RunHierarchy from './RunHierarchy.vue';

/** Without a run, any size can be tried. */
defineProps<{ runId?: string }>();
</script>

<template>
  <RunHierarchy v-if="runId" :key="runId" :run-id />
  <HierarchyExplorer v-else />
</template>

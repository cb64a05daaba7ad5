<script setup lang="ts">
import { computed } from 'vue';
import type { QueuedJob } from '../../main/api/hosts';
import { formatDuration } from '../../main/support/units';
import StatList from '../ui/StatList.vue';
import { fullTime, queueStateOf } from './describe';

const { job } = defineProps<{ job: QueuedJob }>();

const stats = computed(() => {
  const waits = job.state === 'PENDING';
  const values = {
    State: queueStateOf(job).label,
    'Slurm job': job.id,
    User: job.user,
    Partition: job.partition,
    Nodes: job.nodes || job.nodeCount,
    [waits ? 'Expected start' : 'Started']: job.start && fullTime(job.start),
    [waits ? 'Time limit' : 'Time left']: job.secondsLeft && formatDuration(job.secondsLeft * 1000),
  };
  return Object.entries(values).flatMap(([label, value]) => (value ? [{ label, value }] : []));
});
</script>

<template>
  <div class="column padded">
    <StatList :stats />
    <p v-if="job.explanation">{{ job.explanation }}</p>
    <p class="muted">This job was not started from this workspace, so it has no log or results here.</p>
  </div>
</template>

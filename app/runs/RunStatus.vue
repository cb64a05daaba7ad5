<script setup lang="ts">
import { useNow } from '@vueuse/core';
import { computed } from 'vue';
import type { Progress, Run } from '../../main/api/runs';
import { formatBytes, formatDuration } from '../../main/support/units';
import { fullTime, isLive, percent, stateOf } from './describe';

const { run } = defineProps<{ run: Run }>();
const now = useNow({ interval: 1000 });

const facts = computed(() => {
  const { remote, createdAt, startedAt, endedAt, attempt } = run;
  const { cpu, memory, peakBytes } = remote?.efficiency ?? {};
  const since = (time: number): string => formatDuration(Math.max(1, Math.round((+now.value - time) / 1000)) * 1000);
  return [
    remote ? `On ${remote.host}` : 'On this machine',
    remote?.scheduler === 'slurm' && remote.jobId && `Slurm job ${remote.jobId}`,
    remote?.nodes,
    fullTime(createdAt),
    attempt > 1 && `attempt ${attempt}`,
    startedAt && endedAt && `took ${formatDuration(Math.max(1, endedAt - startedAt))}`,
    startedAt && run.state === 'running' && `running for ${since(startedAt)}`,
    cpu && `CPU efficiency ${percent(cpu)}`,
    memory && peakBytes && `memory efficiency ${percent(memory)} (peak ${formatBytes(peakBytes)})`,
    `run ${run.id}`,
  ].filter(Boolean);
});

function describeProgress({ label, done, total, secondsLeft }: Progress): string {
  const left = secondsLeft && `${formatDuration(secondsLeft * 1000)} left`;
  return [label, percent(done / (total || 1)), left].filter(Boolean).join(' · ');
}
</script>

<template>
  <div class="status column">
    <p class="muted">{{ facts.join(' · ') }}</p>
    <div v-if="run.state === 'running' && run.progress" class="row">
      <progress class="grow" aria-label="Progress" :value="run.progress.done" :max="run.progress.total" />
      <span class="figures"> {{ describeProgress(run.progress) }} </span>
    </div>
    <p v-if="run.reason" :class="['reason', { 'tone-error': !isLive(run) && stateOf(run).tone === 'error' }]">
      {{ run.reason }}
    </p>
    <p v-if="run.notice" class="tone-warning" role="alert">{{ run.notice }} This is the last state that was seen.</p>
  </div>
</template>

<style scoped>
.status {
  flex: none;
  gap: 4px;
  padding: 8px 12px;
}
.figures {
  min-width: 200px;
  font-variant-numeric: tabular-nums;
}
.reason {
  white-space: pre-wrap;
  overflow-wrap: anywhere;
}
</style>

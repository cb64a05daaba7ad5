<script setup lang="ts">
import { computed, shallowRef } from 'vue';
import type { ScalingPoint, SetupRecord } from '../../../main/api/training';
import { formatBytes } from '../../../main/support/units';
import FigureFrame from '../../ui/FigureFrame.vue';
import LineChart from '../../ui/LineChart.vue';
import StateMessage from '../../ui/StateMessage.vue';
import UiButton from '../../ui/UiButton.vue';
import { api } from '../../ui/api';
import type { Series } from '../../ui/line-chart';

const MIB = 1024 ** 2;

const { setup } = defineProps<{ setup: SetupRecord }>();
const points = shallowRef<ScalingPoint[]>([]);
const running = shallowRef(false);
const subject = shallowRef('');
const largest = computed(() => points.value.map(({ bytes }) => Math.max(...bytes)));

const series = computed((): Series[] => {
  const x = points.value.map(({ partitions }) => partitions);
  return [
    { label: 'Largest rank', x, y: largest.value.map((bytes) => bytes / MIB), style: 'marked' },
    { label: 'An even share', x, y: x.map((ranks) => largest.value[0] / ranks / MIB), style: 'dashed', color: 7 },
  ];
});

/** A small model's memory is mostly weights, which every rank holds, so the full size is offered beside it. */
async function start(fullSize: boolean): Promise<void> {
  const { settings, device } = setup;
  const workload = fullSize ? { kind: 'train' as const, precision: setup.precision } : settings;
  [running.value, points.value, subject.value] = [true, [], fullSize ? 'the full-size model' : 'this model'];
  const onEvent = (point: ScalingPoint): void => void (points.value = [...points.value, point]);
  try {
    await api.training.memoryExperiment({ workload, device }, { onEvent });
  } finally {
    running.value = false;
  }
}
</script>

<template>
  <FigureFrame v-if="points.length > 0" :title="`Memory per rank of ${subject}`">
    <template #actions>
      <UiButton :disabled="running" @click="points = []">Back</UiButton>
    </template>
    <LineChart x-label="Ranks" y-label="Planned memory (MiB)" log-y :series />
    <p class="muted" role="status">
      <template v-if="running">Planning…</template>
      <template v-else>
        One rank needs {{ formatBytes(largest[0]) }}; each of {{ points.at(-1)?.partitions }} needs at most
        {{ formatBytes(largest[largest.length - 1]) }}.
      </template>
    </p>
  </FigureFrame>
  <StateMessage
    v-else
    title="How does memory fall with more ranks?"
    :detail="`Plans the training step on ${setup.device.name} for 1, 2, 4, 8 and 16 ranks. Nothing is run.`"
  >
    <UiButton variant="primary" :disabled="running" @click="start(false)">Plan memory</UiButton>
    <UiButton :disabled="running" @click="start(true)">Plan the full size</UiButton>
  </StateMessage>
</template>

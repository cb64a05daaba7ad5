<script setup lang="ts">
import { computed } from 'vue';
import type { PointRun } from '../../../main/api/sweeps';
import type { LossRecord } from '../../../main/api/training';
import { useRuns } from '../../runs/use-run';
import FigureFrame from '../../ui/FigureFrame.vue';
import LineChart from '../../ui/LineChart.vue';
import { SERIES_COUNT } from '../../ui/palette';
import { lossCurve } from '../train/curves';

const { points, chosen } = defineProps<{ points: PointRun[]; chosen: number }>();

// As many curves as there are colours, among them the chosen point's.
const first = computed(() => chosen - (chosen % SERIES_COUNT));
const shown = computed(() => points.slice(first.value, first.value + SERIES_COUNT));
const followed = useRuns(() => shown.value.map(({ id }) => id));
const series = computed(() =>
  followed.value.map(({ run, data }) => ({
    label: run.value?.name ?? '',
    ...lossCurve(data<LossRecord>('loss').value),
  })),
);
const title = computed(() =>
  points.length > SERIES_COUNT ? `Loss of points ${first.value} to ${first.value + shown.value.length - 1}` : 'Loss',
);
</script>

<template>
  <FigureFrame :title><LineChart x-label="Step" y-label="Loss (normalised)" log-y :series /></FigureFrame>
</template>

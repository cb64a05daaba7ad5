<script setup lang="ts">
import { computed, shallowRef } from 'vue';
import type { ExperimentRun, LossRecord, SetupRecord } from '../../../main/api/training';
import { formatCount } from '../../../main/support/units';
import { useRuns } from '../../runs/use-run';
import FigureFrame from '../../ui/FigureFrame.vue';
import LineChart from '../../ui/LineChart.vue';
import StateMessage from '../../ui/StateMessage.vue';
import UiButton from '../../ui/UiButton.vue';
import { api } from '../../ui/api';
import { formatValue } from '../../ui/format';
import type { Series } from '../../ui/line-chart';
import { largestDifference, lossCurve } from './curves';

const MOST_STEPS = 100;

const { setup } = defineProps<{ setup: SetupRecord }>();
const steps = computed(() => Math.min(setup.steps || MOST_STEPS, MOST_STEPS));
const started = shallowRef<ExperimentRun[]>([]);
const running = shallowRef(false);
const followed = useRuns(() => started.value.map(({ id }) => id));
const losses = computed(() => followed.value.map(({ data }) => data<LossRecord>('loss').value));

// Curves that agree lie on one another, so the later ones are dashed and let the first show through.
const series = computed(() =>
  losses.value.map((records, index): Series => ({
    label: formatCount(started.value[index].partitions, 'partition'),
    ...lossCurve(records),
    style: index === 0 ? 'line' : 'dashed',
  })),
);

async function start(): Promise<void> {
  running.value = true;
  const onEvent = (run: ExperimentRun): void => void (started.value = [...started.value, run]);
  try {
    await api.training.lossExperiment(
      { workload: { ...setup.settings, device: 'auto' }, steps: steps.value },
      { onEvent },
    );
  } catch (error) {
    started.value = [];
    throw error;
  } finally {
    running.value = false;
  }
}
</script>

<template>
  <FigureFrame v-if="started.length > 0" title="Loss for several partitions">
    <LineChart x-label="Step" y-label="Loss (normalised)" log-y :series />
    <p class="muted" role="status">
      <template v-if="running">Training with {{ series.at(-1)?.label }}…</template>
      <template v-else>
        The largest relative difference from one partition is {{ formatValue(largestDifference(losses)) }}.
      </template>
    </p>
  </FigureFrame>
  <StateMessage
    v-else
    title="Does partitioning change the result?"
    :detail="`Trains this model here for ${formatCount(steps, 'step')} with each of 1, 2, 4 and 8 partitions.`"
  >
    <UiButton variant="primary" :disabled="running" @click="start">Compare losses</UiButton>
  </StateMessage>
</template>

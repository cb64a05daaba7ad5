<script setup lang="ts">
import { computed, shallowRef } from 'vue';
import type { EpochRecord, LossRecord, SetupRecord, TrainSummary } from '../../../main/api/training';
import { formatBytes, formatCount, formatDuration } from '../../../main/support/units';
import { useRun } from '../../runs/use-run';
import StatList, { type Stat } from '../../ui/StatList.vue';
import StateMessage from '../../ui/StateMessage.vue';
import UiChoice from '../../ui/UiChoice.vue';
import { formatRounded, formatValue } from '../../ui/format';
import EpochTable from './EpochTable.vue';
import ForecastPanel from './ForecastPanel.vue';
import LossChart from './LossChart.vue';
import LossExperiment from './LossExperiment.vue';
import MemoryExperiment from './MemoryExperiment.vue';
import { withoutRepeats } from './curves';

const PAGES = [
  { value: 'overview', label: 'Loss and forecast' },
  { value: 'epochs', label: 'Epochs' },
  { value: 'experiments', label: 'Experiments' },
] as const;

const { runId, overlayIds = [] } = defineProps<{ runId: string; overlayIds?: string[] }>();
const page = shallowRef<(typeof PAGES)[number]['value']>('overview');

const { run, active, absence, data, resultVersion } = useRun(() => runId);
const setups = data<SetupRecord>('setup');
const losses = data<LossRecord>('loss');
const reported = data<EpochRecord>('epoch');
const forecastVersion = resultVersion('forecast.safetensors');
const setup = computed(() => setups.value.at(-1));
const epochs = computed(() => withoutRepeats(reported.value));

const stats = computed((): Stat[] => {
  if (!setup.value) return [];
  const { height, width, parameters, hidden, layers, partitions, replicas, device, precision } = setup.value;
  const summary = run.value?.summary as Partial<TrainSummary> | undefined;
  const [last, validation] = [losses.value.at(-1), epochs.value.at(-1)?.validation];
  const planned = formatBytes(setup.value.plannedBytes);
  const candidates: (Stat | undefined)[] = [
    last && { label: 'Training loss', value: formatRounded(last.loss), hint: `Before step ${last.step}` },
    validation && {
      label: 'Validation loss',
      value: formatRounded(validation.loss),
      tone: validation.loss < Math.min(validation.mean, validation.copy) ? 'good' : 'warning',
      hint: `Predicting the mean gives ${formatRounded(validation.mean)}, and copying the input ${formatRounded(validation.copy)}`,
    },
    summary?.evaluation && {
      label: 'Roll-out loss (SI units)',
      value: formatRounded(summary.evaluation.loss.mean),
      hint: `Not normalised like the other losses, and after ${formatCount(summary.evaluation.steps, 'step')}`,
    },
    { label: 'Grid', value: `${height} × ${width}` },
    { label: 'Parameters', value: formatValue(parameters), hint: `${layers} layers of width ${hidden}` },
    { label: 'Partitions', value: replicas > 1 ? `${partitions} × ${formatCount(replicas, 'replica')}` : partitions },
    { label: 'Device', value: `${device.kind.toUpperCase()}, ${precision}`, hint: device.name },
    summary?.stepMs ? { label: 'Step', value: formatDuration(summary.stepMs), hint: 'The median' } : undefined,
    summary?.peakBytes
      ? { label: 'Memory', value: formatBytes(summary.peakBytes[0]), hint: `Rank 0; ${planned} was planned` }
      : { label: 'Planned memory', value: planned },
  ];
  return candidates.filter((stat) => stat !== undefined);
});
</script>

<template>
  <StateMessage v-if="!setup" v-bind="absence('a training step')" />
  <div v-else class="results column grow scroll padded">
    <div class="top row wrap">
      <StatList :stats class="numbers" />
      <UiChoice v-model="page" label="What to show" :options="PAGES" />
    </div>
    <template v-if="page === 'overview'">
      <LossChart
        v-if="setup.steps > 0 || overlayIds.length > 0"
        class="loss"
        :losses
        :epochs
        :overlay-ids
        :relative="setup.relativeValidation"
      />
      <ForecastPanel v-if="forecastVersion" class="forecast" :run-id :version="forecastVersion" />
      <p v-else class="muted">
        {{
          active
            ? 'A forecast appears here once an epoch on solver data has ended.'
            : 'This run made no forecast: that takes solver data, and at least 40 steps or a final evaluation.'
        }}
      </p>
    </template>
    <EpochTable v-else-if="page === 'epochs'" :epochs />
    <div v-show="page === 'experiments'" :key="runId" class="experiments grow">
      <LossExperiment :setup />
      <MemoryExperiment :setup />
    </div>
  </div>
</template>

<style scoped>
.results {
  container-type: size;
}
.top {
  flex: none;
  justify-content: space-between;
}
.numbers {
  max-width: 100%;
  column-gap: 16px;
}
.loss {
  flex: 1 0 190px;
}
.forecast {
  flex: none;
}
.experiments {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(320px, 1fr));
  grid-auto-rows: minmax(280px, 1fr);
  gap: 20px;
}
</style>

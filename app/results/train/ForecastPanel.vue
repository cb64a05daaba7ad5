<script setup lang="ts">
import { computed, shallowRef, watch } from 'vue';
import { formatCount } from '../../../main/support/units';
import FigureFrame from '../../ui/FigureFrame.vue';
import StateMessage from '../../ui/StateMessage.vue';
import UiChoice from '../../ui/UiChoice.vue';
import { api } from '../../ui/api';
import FieldView from '../../ui/globe/FieldView.vue';
import TimeSlider from '../../ui/globe/TimeSlider.vue';
import ViewChoice from '../../ui/globe/ViewChoice.vue';
import { colourScale } from '../../ui/globe/field';
import { initialView } from '../../ui/globe/projection';
import { formatValue } from '../../ui/format';
import { useQuery } from '../../ui/use-query';

const CHANNELS = [
  { value: 0, label: 'Geopotential', unit: 'm²/s²', kind: 'sequential' },
  { value: 1, label: 'Vorticity', unit: '1/s', kind: 'diverging' },
  { value: 2, label: 'Divergence', unit: '1/s', kind: 'diverging' },
] as const;

const { runId, version } = defineProps<{ runId: string; version: number }>();
const channel = shallowRef<0 | 1 | 2>(1);
const time = shallowRef(1);
const view = shallowRef(initialView('map'));

const { data: forecast, error } = useQuery(async (signal) => {
  void version;
  const shown = CHANNELS[channel.value];
  return { ...shown, ...(await api.training.forecast({ id: runId, channel: shown.value }, { signal })) };
});
watch(forecast, (loaded) => loaded && (time.value = Math.min(time.value, loaded.times - 1)));

/** One scale serves truth and prediction at all times, and the error has the same span, so colours compare. */
const range = computed(() => {
  let [low, high] = [Infinity, -Infinity];
  for (const value of forecast.value?.truth ?? []) [low, high] = [Math.min(low, value), Math.max(high, value)];
  return { low, high };
});

const panels = computed(() => {
  if (!forecast.value) return [];
  const { height, width, kind, label } = forecast.value;
  const { low, high } = range.value;
  const size = height * width;
  const [truth, prediction] = [forecast.value.truth, forecast.value.prediction].map((values) =>
    values.subarray(time.value * size, (time.value + 1) * size),
  );
  const scale = colourScale(kind, low, high);
  const errors = prediction.map((value, at) => value - truth[at]);
  return [
    { title: 'Truth', values: truth, scale, quantity: label },
    { title: 'Prediction', values: prediction, scale, quantity: label },
    {
      title: 'Error',
      values: errors,
      scale: colourScale('diverging', 0, (scale.high - scale.low) / 2),
      quantity: label,
    },
  ].map(({ values, ...panel }) => ({ ...panel, field: { values, height, width, layout: 'solver' as const } }));
});
</script>

<template>
  <StateMessage v-if="error" kind="error" title="The forecast cannot be read" :detail="error" />
  <StateMessage v-else-if="!forecast" kind="loading" title="Reading the forecast" />
  <section v-else class="column" :aria-label="`Forecast after ${formatCount(forecast.trainedSteps, 'training step')}`">
    <div :class="['panels', view.kind]">
      <FigureFrame v-for="{ title, field, scale, quantity } in panels" :key="title" :title>
        <FieldView v-model:view="view" :field :scale :quantity :unit="forecast.unit" />
      </FigureFrame>
    </div>
    <div class="row wrap">
      <UiChoice v-model="channel" label="Field" :options="CHANNELS" />
      <ViewChoice v-model="view" />
      <TimeSlider
        v-model="time"
        class="slider"
        :count="forecast.times"
        :text="`${formatValue((time * forecast.secondsPerStep) / 3600)} h ahead`"
        :frames-per-second="3"
      />
    </div>
  </section>
</template>

<style scoped>
.panels {
  display: grid;
  grid-template-columns: repeat(3, minmax(0, 1fr));
  gap: 12px;
  height: clamp(220px, 33cqw + 60px, 44cqh);
}
.map {
  height: calc(100cqw / 6 + 70px);
}
.slider {
  flex: 1 0 280px;
}
</style>

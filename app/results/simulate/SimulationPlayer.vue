<script setup lang="ts">
import { computed, shallowRef } from 'vue';
import type { FrameRecord, SimulationSetup } from '../../../main/api/simulations';
import FigureFrame from '../../ui/FigureFrame.vue';
import LineChart from '../../ui/LineChart.vue';
import StatList from '../../ui/StatList.vue';
import StateMessage from '../../ui/StateMessage.vue';
import UiButton from '../../ui/UiButton.vue';
import UiChoice from '../../ui/UiChoice.vue';
import { api } from '../../ui/api';
import FieldView from '../../ui/globe/FieldView.vue';
import TimeSlider from '../../ui/globe/TimeSlider.vue';
import ViewChoice from '../../ui/globe/ViewChoice.vue';
import { colourScale } from '../../ui/globe/field';
import { initialView } from '../../ui/globe/projection';
import { formatValue } from '../../ui/format';
import { useQuery } from '../../ui/use-query';
import { CASE_TITLES, clockOf, quantitiesOf } from './quantities';

const { runId, setup, frames } = defineProps<{ runId: string; setup: SimulationSetup; frames: FrameRecord[] }>();

const sphere = setup.geometry === 'sphere';
const quantities = quantitiesOf(setup);
const clock = clockOf(setup);
const view = shallowRef({ ...initialView(), longitude: 180, latitude: 45 });
const fieldIndex = shallowRef(setup.case === 'galewsky' ? 1 : 0);
/** Undefined follows the newest frame. */
const held = shallowRef<number>();
const position = computed({
  get: () => held.value ?? frames.length - 1,
  set: (index) => (held.value = index === frames.length - 1 ? undefined : index),
});
const current = computed(() => frames[position.value]);
const frameIndex = computed(() => current.value.index);

const shown = useQuery(async (signal) => {
  const [field, index] = [fieldIndex.value, frameIndex.value];
  const { values, ...grid } = await api.simulations.frame({ id: runId, index, field }, { signal });
  const { factor } = quantities[field];
  return {
    field,
    values: values.map((value) => value * factor),
    ...grid,
    layout: sphere ? 'solver' : 'plane',
  } as const;
});

/** What is on screen, which lags behind the choice while a frame loads. */
const shownIndex = computed(() => shown.data.value?.field ?? fieldIndex.value);
const quantity = computed(() => quantities[shownIndex.value]);
const series = computed(() =>
  (['maxima', 'minima'] as const).map((end) => ({
    label: end === 'maxima' ? 'Maximum' : 'Minimum',
    x: frames.map(({ time }) => time * clock.factor),
    y: frames.map((frame) => frame[end][shownIndex.value] * quantity.value.factor),
  })),
);
// One scale for all frames, so that a colour means the same throughout.
const scale = computed(() =>
  colourScale(quantity.value.scale, Math.min(...series.value[1].y), Math.max(...series.value[0].y)),
);

const stats = computed(() => [
  { label: 'Case', value: CASE_TITLES[setup.case] },
  { label: 'Grid', value: `${setup.height}×${setup.width}` },
  { label: 'Time step', value: `${setup.dt}${sphere ? ' s' : ''}` },
  { label: 'Step', value: `${formatValue(current.value.step)} of ${formatValue(setup.steps)}` },
  {
    label: 'Mass drift',
    value: current.value.massDrift.toExponential(1),
    hint: 'The change of total mass, over itself',
  },
  { label: 'Device', value: setup.device },
]);
</script>

<template>
  <div class="column grow padded">
    <StatList :stats />
    <div class="figures grow">
      <FigureFrame :title="`${quantity.name} at ${clock.text(current.time)}`">
        <template #actions>
          <UiChoice
            v-model="fieldIndex"
            label="Field"
            :options="quantities.map(({ name }, value) => ({ value, label: name }))"
          />
          <ViewChoice v-if="sphere" v-model="view" />
        </template>
        <StateMessage
          v-if="shown.error.value"
          kind="error"
          title="This frame cannot be read"
          :detail="shown.error.value"
        >
          <UiButton @click="shown.reload">Try again</UiButton>
        </StateMessage>
        <FieldView
          v-else-if="shown.data.value"
          v-model:view="view"
          :field="shown.data.value"
          :scale
          :quantity="quantity.name"
          :unit="quantity.unit"
        />
        <StateMessage v-else kind="loading" title="Reading the frame" />
      </FigureFrame>
      <FigureFrame title="Extremes">
        <LineChart
          :series
          :x-label="clock.label"
          :y-label="quantity.unit ? `${quantity.name} (${quantity.unit})` : quantity.name"
        />
      </FigureFrame>
    </div>
    <TimeSlider
      v-model="position"
      :count="frames.length"
      :text="clock.text(current.time)"
      :busy="shown.loading.value"
    />
  </div>
</template>

<style scoped>
.figures {
  display: grid;
  grid-template: minmax(300px, 1fr) / minmax(0, 2fr) minmax(0, 1fr);
  gap: 16px;
}
</style>

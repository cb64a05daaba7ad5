<script setup lang="ts">
import { computed } from 'vue';
import type { EpochRecord, LossRecord } from '../../../main/api/training';
import { useRuns } from '../../runs/use-run';
import FigureFrame from '../../ui/FigureFrame.vue';
import LineChart from '../../ui/LineChart.vue';
import type { Series } from '../../ui/line-chart';
import { lossCurve, validationCurve } from './curves';

const { losses, epochs, overlayIds, relative } = defineProps<{
  losses: LossRecord[];
  epochs: EpochRecord[];
  overlayIds: string[];
  /** The validation loss is relative to the target. */
  relative: boolean;
}>();

const others = useRuns(() => overlayIds);

const own = computed((): Series[] => {
  const training: Series = {
    label: 'Training',
    ...lossCurve(losses),
    style: losses.length === 1 ? 'points' : undefined,
  };
  if (!epochs.some(({ validation }) => validation)) return [training];
  const label = relative ? 'Validation, relative' : 'Validation';
  const validation: Series = { label, ...validationCurve(epochs, 'loss'), style: 'marked' };
  if (overlayIds.length > 0) return [training, validation];
  const style = epochs.length > 1 ? 'dashed' : 'points';
  return [
    training,
    validation,
    { label: 'Predicting the mean', ...validationCurve(epochs, 'mean'), style, color: 7 },
    { label: 'Copying the input', ...validationCurve(epochs, 'copy'), style, color: 3 },
  ];
});

const overlaid = computed(() =>
  others.value.flatMap(({ id, run, data }, index): Series[] => {
    const color = 2 + index;
    const label = `${run.value?.name ?? ''} ${id.value}`;
    return [
      { label, ...lossCurve(data<LossRecord>('loss').value), color },
      { label, ...validationCurve(data<EpochRecord>('epoch').value, 'loss'), color, style: 'points', unlisted: true },
    ];
  }),
);
</script>

<template>
  <FigureFrame title="Loss">
    <LineChart x-label="Step" y-label="Loss (normalised)" log-y :series="[...own, ...overlaid]" />
  </FigureFrame>
</template>

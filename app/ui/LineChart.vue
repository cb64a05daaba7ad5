<script setup lang="ts">
import { useElementSize } from '@vueuse/core';
import uPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { computed, onScopeDispose, shallowRef, useTemplateRef, watch } from 'vue';
import { formatValue } from './format';
import { chartData, chartOptions, type ChartSpec, type Series, unitOf } from './line-chart';
import { palette } from './palette';

const props = defineProps<ChartSpec & { series: readonly Series[] }>();

const host = useTemplateRef('host');
const { width, height } = useElementSize(host);
const unit = computed(() => (props.logY ? 1 : unitOf(props.series)));
const data = computed(() => chartData(props.series, props.logY, unit.value));
const pointed = shallowRef<number | null>();
let chart: uPlot | undefined;

// New points only update the data. Anything else builds the chart again.
const layout = computed(() =>
  JSON.stringify([props.xLabel, props.yLabel, props.logY, props.series.map((s) => ({ ...s, x: 0, y: 0 }))]),
);

watch(
  [layout, unit, palette, width, height],
  () => {
    chart?.destroy();
    chart = undefined;
    if (!host.value || !width.value || !height.value) return;
    const options = chartOptions(props, props.series, palette.value, unit.value);
    const hooks = { setCursor: [({ cursor }: uPlot) => void (pointed.value = cursor.idx)] };
    chart = new uPlot({ ...options, hooks, width: width.value, height: height.value }, data.value, host.value);
  },
  { flush: 'post' },
);
watch(data, () => chart?.series.length === data.value.length && chart.setData(data.value), { flush: 'post' });
onScopeDispose(() => chart?.destroy());

function valueAt(column: number): string {
  const value = pointed.value == null ? undefined : data.value[column]?.[pointed.value];
  return value == null ? '' : formatValue(column > 0 ? value * unit.value : value);
}
</script>

<template>
  <div class="chart column grow">
    <div ref="host" class="plot grow" role="img" :aria-label="`${yLabel} against ${xLabel}`" />
    <div class="legend row wrap">
      <span v-for="(line, i) in series" v-show="!line.unlisted" :key="i" class="entry row">
        <span class="swatch" :style="{ background: palette.series(line.color ?? i) }" />
        {{ line.label }} <span class="muted">{{ valueAt(i + 1) }}</span>
      </span>
      <span class="muted">{{ valueAt(0) && `${xLabel} ${valueAt(0)}` }}</span>
    </div>
  </div>
</template>

<style scoped>
.chart {
  gap: 0;
  min-height: 140px;
}
.plot {
  position: relative;
  overflow: hidden;
}
.plot :deep(.uplot) {
  position: absolute;
}
.plot :deep(.u-select) {
  background: color-mix(in srgb, var(--accent) 20%, transparent);
}
.legend {
  justify-content: center;
  gap: 0 14px;
  font-size: 11px;
}
.entry {
  gap: 5px;
}
</style>

<script setup lang="ts">
import UiCanvas from '../UiCanvas.vue';
import { formatValue } from '../format';
import { palette } from '../palette';
import { type ColourScale, RAMPS } from './field';
import { Raster } from './raster';

const { scale, label } = defineProps<{
  scale: ColourScale;
  /** The quantity with its unit, as in "Height (m)". */
  label: string;
}>();

const raster = new Raster();

function draw(context: CanvasRenderingContext2D, width: number): void {
  const box = { x: Math.max(0, (width - 420) / 2), y: 2, width: Math.min(width, 420), height: 9 };
  const ramp = RAMPS[scale.kind];
  raster.draw(context, box, (pixels, columns) =>
    pixels.forEach((_, at) => (pixels[at] = ramp[Math.floor(((at % columns) * ramp.length) / columns)])),
  );
  context.fillStyle = palette.value.text;
  [formatValue(scale.low), label, formatValue(scale.high)].forEach((text, at) => {
    context.textAlign = (['left', 'center', 'right'] as const)[at];
    context.fillText(text, box.x + (at * box.width) / 2, 25);
  });
}
</script>

<template>
  <div class="bar column">
    <UiCanvas :label="`${label}, from ${formatValue(scale.low)} to ${formatValue(scale.high)}`" :draw />
  </div>
</template>

<style scoped>
.bar {
  flex: none;
  height: 30px;
}
</style>

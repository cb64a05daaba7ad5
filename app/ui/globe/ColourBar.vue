<script setup lang="ts">
import { computed } from 'vue';
import UiCanvas from '../UiCanvas.vue';
import { formatRounded } from '../format';
import { palette } from '../palette';
import { type ColourScale, RAMPS } from './field';
import { Raster } from './raster';

const { scale, label } = defineProps<{
  scale: ColourScale;
  /** The quantity with its unit, as in "Height (m)". */
  label: string;
}>();

const raster = new Raster();

/** With three digits of the range, however far that lies from zero. */
const ends = computed(() => {
  const { low, high } = scale;
  const digits = 3 + Math.max(0, Math.ceil(Math.log10(Math.max(-low, high) / (high - low))));
  return [low, high].map((end) => formatRounded(end, Math.min(digits || 3, 17)));
});

function draw(context: CanvasRenderingContext2D, width: number): void {
  const box = { x: Math.max(0, (width - 420) / 2), y: 2, width: Math.min(width, 420), height: 9 };
  const ramp = RAMPS[scale.kind];
  raster.draw(context, box, (pixels, columns) =>
    pixels.forEach((_, at) => (pixels[at] = ramp[Math.floor(((at % columns) * ramp.length) / columns)])),
  );
  context.fillStyle = palette.value.text;
  [ends.value[0], label, ends.value[1]].forEach((text, at) => {
    context.textAlign = (['left', 'center', 'right'] as const)[at];
    context.fillText(text, box.x + (at * box.width) / 2, 25);
  });
}
</script>

<template>
  <div class="bar column">
    <UiCanvas :label="`${label}, from ${ends[0]} to ${ends[1]}`" :draw />
  </div>
</template>

<style scoped>
.bar {
  flex: none;
  height: 30px;
}
</style>

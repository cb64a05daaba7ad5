<script setup lang="ts">
import { computed } from 'vue';
import type { Field } from '../../../main/api/solver';
import UiCanvas from '../../ui/UiCanvas.vue';
import ColourBar from '../../ui/globe/ColourBar.vue';
import { colourScale, RAMPS } from '../../ui/globe/field';
import { Raster } from '../../ui/globe/raster';
import { drawIndexAxes, squareBox } from './square-axes';

const { field, blocks, size } = defineProps<{ field: Field; blocks: number; size: number }>();

const scale = computed(() => {
  const values = field.values.filter(Number.isFinite).sort();
  const [low, high] = [values[0], values[values.length - 1]];
  return colourScale(low < 0 && high > 0 ? 'diverging' : 'sequential', low, high);
});
const raster = new Raster();

function draw(context: CanvasRenderingContext2D, width: number, height: number): void {
  const box = squareBox(width, height);
  const { kind, low, high } = scale.value;
  const ramp = RAMPS[kind];
  const colours = Uint32Array.from(
    field.values,
    (value) => ramp[Math.round(((value - low) / (high - low)) * (ramp.length - 1))],
  );
  raster.draw(context, box, (pixels, columns, rows) => {
    for (let row = 0; row < rows; row++) {
      const start = Math.floor((row * field.height) / rows) * field.width;
      for (let column = 0; column < columns; column++) {
        pixels[row * columns + column] = colours[start + Math.floor((column * field.width) / columns)];
      }
    }
  });
  drawIndexAxes(context, box, ['Block', blocks], ['Row', size]);
}
</script>

<template>
  <UiCanvas label="The solution, with a column of cells for each block" :draw />
  <ColourBar :scale label="x" />
</template>

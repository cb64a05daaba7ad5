<script setup lang="ts">
import { computed } from 'vue';
import UiCanvas from '../UiCanvas.vue';
import { formatValue } from '../format';
import ColourBar from './ColourBar.vue';
import SphereView from './SphereView.vue';
import { drawFrame } from './axes';
import { type ColourScale, type Field, fieldShader, interpolator } from './field';
import { type View, plotBox } from './projection';
import { Raster } from './raster';

const { field, scale, quantity, unit } = defineProps<{
  field: Field;
  scale: ColourScale;
  quantity: string;
  unit?: string;
}>();
const view = defineModel<View>('view', { required: true });

const label = computed(() => (unit ? `${quantity} (${unit})` : quantity));
const shader = computed(() => fieldShader(field, scale));
const raster = new Raster();

function describe(latitude: number, longitude: number): string {
  return `${formatValue(interpolator(field)(latitude, longitude))} ${unit ?? ''}`;
}

function drawPlane(context: CanvasRenderingContext2D, width: number, height: number): void {
  const box = plotBox(width, height, 1);
  const colourAt = shader.value;
  raster.draw(context, box, (pixels, columns, rows) => {
    for (let row = 0, at = 0; row < rows; row++) {
      for (let column = 0; column < columns; column++) {
        pixels[at++] = colourAt((column + 0.5) / columns, 1 - (row + 0.5) / rows);
      }
    }
  });
  const ticks = (axis: string): [string, number][] => [
    ['0', 0],
    [axis, 0.5],
    ['1', 1],
  ];
  drawFrame(context, box, ticks('x'), ticks('y'));
}
</script>

<template>
  <div :class="['field column grow', field.layout === 'plane' ? 'plane' : view.kind]">
    <UiCanvas v-if="field.layout === 'plane'" :label="`${label} on the periodic square`" :draw="drawPlane" />
    <SphereView v-else v-model:view="view" :label="`${label} on a ${view.kind}`" :shader :describe />
    <ColourBar :scale :label />
  </div>
</template>

<style scoped>
.field {
  justify-content: center;
  container-type: inline-size;
}
/* A picture that its width holds back takes no more height than it fills, so that the colour bar stays beside it. */
.field > :first-child {
  max-height: 100cqw;
}
.map > :first-child {
  max-height: calc(50cqw + 6px);
}
</style>

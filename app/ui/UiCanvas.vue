<script setup lang="ts">
import { useDevicePixelRatio, useElementSize } from '@vueuse/core';
import { useTemplateRef, watchPostEffect } from 'vue';
import { palette } from './palette';

const { draw } = defineProps<{
  /** What the picture shows, for screen readers. */
  label: string;
  /** Draws in CSS pixels. It runs again when anything reactive that it read changes. */
  draw: (context: CanvasRenderingContext2D, width: number, height: number) => void;
}>();

const frame = useTemplateRef('frame');
const canvas = useTemplateRef('canvas');
const { width, height } = useElementSize(frame);
const { pixelRatio } = useDevicePixelRatio();

watchPostEffect(() => {
  if (!canvas.value || !width.value || !height.value) return;
  canvas.value.width = Math.floor(width.value * pixelRatio.value);
  canvas.value.height = Math.floor(height.value * pixelRatio.value);
  // Stretched by a fraction of a pixel, the picture's text would blur.
  canvas.value.style.width = `${canvas.value.width / pixelRatio.value}px`;
  canvas.value.style.height = `${canvas.value.height / pixelRatio.value}px`;
  const context = canvas.value.getContext('2d')!;
  context.scale(pixelRatio.value, pixelRatio.value);
  context.font = palette.value.font;
  draw(context, canvas.value.width / pixelRatio.value, canvas.value.height / pixelRatio.value);
});

defineExpose({ width, height });
</script>

<template>
  <div ref="frame" class="frame grow">
    <canvas ref="canvas" role="img" :aria-label="label" />
    <slot />
  </div>
</template>

<style scoped>
.frame {
  position: relative;
}
canvas {
  position: absolute;
  max-width: 100%;
  max-height: 100%;
}
</style>

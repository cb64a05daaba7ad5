<script setup lang="ts">
import { computed } from 'vue';
import type { Plan } from '../../main/api/graph';
import { formatBytes } from '../../main/support/units';
import FigureFrame from '../ui/FigureFrame.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiCanvas from '../ui/UiCanvas.vue';
import { palette } from '../ui/palette';

const { plan } = defineProps<{ plan: Plan }>();

const [LEFT, BOTTOM] = [64, 18];

const title = computed(() => {
  const { arenaBytes, peakLiveBytes } = plan.memory;
  return `Arena of ${formatBytes(arenaBytes)}, for at most ${formatBytes(peakLiveBytes)} alive at once`;
});

function draw(context: CanvasRenderingContext2D, width: number, height: number): void {
  const perLevel = (width - LEFT) / plan.levels.length;
  const perByte = (height - BOTTOM) / plan.memory.arenaBytes;
  context.textBaseline = 'middle';
  plan.storages.forEach(({ name, arenaOffset, bytes, firstLevel, lastLevel }, index) => {
    if (arenaOffset === undefined) return;
    const [across, tall] = [(lastLevel - firstLevel + 1) * perLevel, bytes * perByte];
    const [x, y] = [LEFT + firstLevel * perLevel, height - BOTTOM - (arenaOffset + bytes) * perByte];
    context.fillStyle = `${palette.value.series(index)}70`;
    context.fillRect(x, y, Math.max(1, across - 1), Math.max(1, tall - 1));
    context.fillStyle = palette.value.text;
    if (tall >= 14 && context.measureText(name).width < across - 8) context.fillText(name, x + 4, y + tall / 2);
  });
  context.fillStyle = palette.value.muted;
  context.fillText('Level 0', LEFT, height - 7);
  context.textAlign = 'right';
  context.fillText(`Level ${plan.levels.length - 1}`, width, height - 7);
  context.fillText(formatBytes(plan.memory.arenaBytes), LEFT - 6, 7);
  context.fillText('Address', LEFT - 6, (height - BOTTOM) / 2);
  context.fillText('0 B', LEFT - 6, height - BOTTOM - 6);
}
</script>

<template>
  <FigureFrame v-if="plan.memory.arenaBytes" :title class="grow padded">
    <UiCanvas label="Each temporary tensor's addresses, over the levels in which it is alive" :draw />
  </FigureFrame>
  <StateMessage
    v-else
    title="No temporary tensors"
    :detail="`All ${formatBytes(plan.memory.persistentBytes)} of this plan's tensors outlive it, so none is reused.`"
  />
</template>

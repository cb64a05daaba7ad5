<script setup lang="ts">
import { interpolateBlues } from 'd3-scale-chromatic';
import { computed, shallowRef } from 'vue';
import { sum } from '../../main/support/collections';
import UiCanvas from '../ui/UiCanvas.vue';
import type { Box } from '../ui/box';
import { formatInteger } from '../ui/format';
import { palette } from '../ui/palette';

const AXIS = 36;
const LEGEND = 58;

const { traffic } = defineProps<{ traffic: number[][] }>();
const focus = defineModel<number>('focus');

const pointed = shallowRef('');
const most = computed(() => Math.max(1, ...traffic.map((row) => Math.max(...row))));
const label = computed(
  () => `Rows sent between ${traffic.length} parts: ${formatInteger(sum(traffic.map(sum)))} in all`,
);
/** More traffic stands out more from the background, in either theme. */
const darkness = (share: number): number => (palette.value.dark ? 1 - 0.8 * share : 0.15 + 0.85 * share);
const shade = (share: number): string => interpolateBlues(darkness(share));
const boxIn = (width: number, height: number): Box => ({
  x: AXIS,
  y: 1,
  width: width - AXIS - LEGEND,
  height: height - AXIS,
});

function drawCells(context: CanvasRenderingContext2D, box: Box): void {
  const [width, height] = [box.width / traffic.length, box.height / traffic.length];
  const gap = height > 8 ? 1 : 0;
  const numbered = height > 12 && width > context.measureText(formatInteger(most.value)).width + 4;
  traffic.forEach((row, sender) =>
    row.forEach((rows, receiver) => {
      if (rows === 0) return;
      const [x, y] = [box.x + receiver * width, box.y + sender * height];
      context.fillStyle = shade(rows / most.value);
      context.fillRect(x, y, Math.max(1, width - gap), Math.max(1, height - gap));
      context.fillStyle = darkness(rows / most.value) > 0.65 ? 'white' : 'black';
      if (numbered) context.fillText(formatInteger(rows), x + width / 2, y + height / 2);
    }),
  );
  if (focus.value === undefined) return;
  Object.assign(context, { strokeStyle: palette.value.text, lineWidth: 1.5 });
  context.strokeRect(box.x + focus.value * width, box.y, width, box.height);
}

function drawAxes(context: CanvasRenderingContext2D, box: Box): void {
  context.fillStyle = palette.value.muted;
  for (
    let part = 0;
    part < traffic.length;
    part += 2 ** Math.ceil(Math.log2(Math.max(1, (14 * traffic.length) / box.height)))
  ) {
    const place = (part + 0.5) / traffic.length;
    context.fillText(`${part}`, box.x + place * box.width, box.y + box.height + 9);
    context.fillText(`${part}`, box.x - 11, box.y + place * box.height);
  }
  context.fillText('To part', box.x + box.width / 2, box.y + box.height + 25);
  const bar = box.x + box.width + 10;
  const ramp = context.createLinearGradient(0, box.y + box.height, 0, box.y);
  for (let stop = 0; stop <= 8; stop++) ramp.addColorStop(stop / 8, shade(stop / 8));
  context.save();
  context.rotate(-Math.PI / 2);
  context.fillText('From part', -box.y - box.height / 2, 6);
  context.fillText('Rows per exchange', -box.y - box.height / 2, bar + 20);
  context.restore();
  context.textAlign = 'left';
  context.fillText(formatInteger(most.value), bar + 11, box.y + 6);
  context.fillText('0', bar + 11, box.y + box.height - 5);
  context.fillStyle = ramp;
  context.fillRect(bar, box.y, 8, box.height);
}

function draw(context: CanvasRenderingContext2D, width: number, height: number): void {
  const box = boxIn(width, height);
  Object.assign(context, { textAlign: 'center', textBaseline: 'middle', fillStyle: palette.value.surface });
  context.fillRect(box.x, box.y, box.width, box.height);
  drawCells(context, box);
  drawAxes(context, box);
}

function cellUnder({ offsetX, offsetY, currentTarget }: MouseEvent): [sender: number, receiver: number] | undefined {
  const { clientWidth, clientHeight } = currentTarget as HTMLElement;
  const box = boxIn(clientWidth, clientHeight);
  const sender = Math.floor(((offsetY - box.y) / box.height) * traffic.length);
  const receiver = Math.floor(((offsetX - box.x) / box.width) * traffic.length);
  return traffic[sender]?.[receiver] === undefined ? undefined : [sender, receiver];
}

function point(event: MouseEvent): void {
  const cell = cellUnder(event);
  pointed.value = cell
    ? `Part ${cell[0]} sends ${formatInteger(traffic[cell[0]][cell[1]])} rows to part ${cell[1]}`
    : '';
}
</script>

<template>
  <UiCanvas :label :draw :title="pointed" @mousemove="point" @click="focus = cellUnder($event)?.[1]" />
</template>

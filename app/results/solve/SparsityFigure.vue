<script setup lang="ts">
import { computed } from 'vue';
import type { SolveReport } from '../../../main/api/solver';
import { formatCount } from '../../../main/support/units';
import FigureFrame from '../../ui/FigureFrame.vue';
import UiCanvas from '../../ui/UiCanvas.vue';
import { palette } from '../../ui/palette';
import { drawIndexAxes, squareBox } from './square-axes';

const { report } = defineProps<{ report: SolveReport }>();

const caption = computed(() => {
  const { sparsity, blocks, size, reordered } = report;
  const shown = sparsity.blocks < blocks ? `The first ${sparsity.blocks} of ` : '';
  return `${shown}${formatCount(blocks, 'block')} of size ${size}${reordered ? ', after reverse Cuthill-McKee' : ''}`;
});

function draw(context: CanvasRenderingContext2D, width: number, height: number): void {
  const { blocks, cells, filled } = report.sparsity;
  const box = squareBox(width, height);
  const [block, cell] = [box.width / blocks, box.width / cells];
  const square = (row: number, column: number, side: number): void => {
    context.rect(box.x + column * side, box.y + row * side, side, side);
    if (row !== column) context.rect(box.x + row * side, box.y + column * side, side, side);
  };
  context.beginPath();
  for (const index of filled) square(Math.floor(index / cells), index % cells, cell);
  context.fillStyle = palette.value.series(0);
  context.fill();
  context.beginPath();
  for (let row = 0; row < blocks; row++)
    for (const column of row > 0 ? [row - 1, row] : [row]) square(row, column, block);
  context.strokeStyle = palette.value.muted;
  context.lineWidth = 0.5;
  context.stroke();
  drawIndexAxes(context, box, ['Column', blocks * report.size], ['Row', blocks * report.size]);
}
</script>

<template>
  <FigureFrame title="Non-zeros and blocks">
    <p class="muted">{{ caption }}</p>
    <UiCanvas :label="`Non-zeros of the matrix. ${caption}`" :draw />
  </FigureFrame>
</template>

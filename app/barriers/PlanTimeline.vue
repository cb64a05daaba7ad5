<script setup lang="ts">
import { Maximize2, ZoomIn, ZoomOut } from '@lucide/vue';
import { useElementSize, useScroll } from '@vueuse/core';
import { computed, nextTick, shallowRef, useTemplateRef, watch } from 'vue';
import type { Plan } from '../../main/api/graph';
import FigureFrame from '../ui/FigureFrame.vue';
import UiButton from '../ui/UiButton.vue';
import UiCanvas from '../ui/UiCanvas.vue';
import { palette } from '../ui/palette';
import { drawTimeline, type Arrow } from './draw-timeline';
import { AXIS_HEIGHT, MAX_COLUMN_WIDTH, MEMORY_HEIGHT, TimelineLayout, arrange, type Focus } from './timeline-layout';

const { plan, arrows } = defineProps<{ plan: Plan; arrows: readonly Arrow[] }>();
const focus = defineModel<Focus>();

const scroller = useTemplateRef('scroller');
const size = useElementSize(scroller);
const scroll = useScroll(scroller);
const chosenWidth = shallowRef<number>();

const grid = computed(() => arrange(plan));
const fitting = computed(() => Math.min(MAX_COLUMN_WIDTH, (size.width.value || 1) / Math.max(1, plan.levels.length)));
const columnWidth = computed(() => Math.max(fitting.value, chosenWidth.value ?? (plan.milliseconds ? 170 : 110)));
const layout = computed(() => new TimelineLayout(plan, grid.value, columnWidth.value, size.height.value));

function draw(context: CanvasRenderingContext2D): void {
  drawTimeline(context, {
    layout: layout.value,
    viewport: { left: scroll.x.value, top: scroll.y.value, width: size.width.value, height: size.height.value },
    focus: focus.value,
    arrows,
    palette: palette.value,
  });
}

/** Keeps the level under `anchor` where it is. */
async function zoom(factor: number, anchor = size.width.value / 2): Promise<void> {
  const level = (scroll.x.value + anchor) / columnWidth.value;
  chosenWidth.value = Math.min(MAX_COLUMN_WIDTH, columnWidth.value * factor);
  await nextTick();
  scroll.x.value = level * columnWidth.value - anchor;
}

function onWheel(event: WheelEvent): void {
  if (!event.ctrlKey) return;
  event.preventDefault();
  void zoom(event.deltaY < 0 ? 1.25 : 0.8, event.offsetX - scroll.x.value);
}

function onKey(event: KeyboardEvent): void {
  const step = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key];
  if (!step) return;
  event.preventDefault();
  focus.value = layout.value.neighbour(focus.value, step[0], step[1]);
}

watch(focus, (shown) => {
  if (!shown) return;
  const { x, y, width, height } =
    'dispatch' in shown
      ? layout.value.box(shown.dispatch)
      : { x: layout.value.barrierX(shown.barrier) - 10, y: scroll.y.value + AXIS_HEIGHT, width: 20, height: 0 };
  scroll.x.value = Math.min(x, Math.max(scroll.x.value, x + width - size.width.value));
  scroll.y.value = Math.min(y - AXIS_HEIGHT, Math.max(scroll.y.value, y + height + MEMORY_HEIGHT - size.height.value));
});
</script>

<template>
  <FigureFrame title="Dispatches by level" class="grow">
    <template #actions>
      <span class="key row muted"><span class="swatch" style="background: var(--series-0)" />Critical path</span>
      <span v-if="plan.milliseconds" class="key row muted">
        <span class="swatch" style="background: var(--series-1)" />Time
      </span>
      <span v-if="plan.missed.length" class="key row muted">
        <span class="swatch" style="background: var(--error)" />Missed hazard
      </span>
      <UiButton variant="quiet" :icon="ZoomOut" label="Zoom out" @click="zoom(0.5)" />
      <UiButton variant="quiet" :icon="ZoomIn" label="Zoom in" @click="zoom(2)" />
      <UiButton variant="quiet" :icon="Maximize2" label="Fit all levels" @click="zoom(0)" />
    </template>
    <UiCanvas :label="`${plan.dispatches.length} dispatches in ${plan.levels.length} levels`" :draw>
      <div
        ref="scroller"
        class="scroller scroll"
        role="application"
        tabindex="0"
        aria-label="Timeline. The arrow keys move between dispatches and barriers."
        @keydown="onKey"
      >
        <div
          class="sheet"
          :style="{ width: `${Math.floor(layout.width)}px`, height: `${layout.height}px` }"
          @click="focus = layout.focusAt($event.offsetX, $event.offsetY)"
          @wheel="onWheel"
        />
      </div>
    </UiCanvas>
  </FigureFrame>
</template>

<style scoped>
.scroller {
  position: absolute;
  inset: 0;
}
.sheet {
  min-width: 100%;
  min-height: 100%;
  cursor: pointer;
}
.key {
  gap: 4px;
  font-size: 11px;
  white-space: nowrap;
}
</style>

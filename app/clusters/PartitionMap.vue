<script setup lang="ts">
import { useElementSize, useScroll } from '@vueuse/core';
import { computed, shallowRef, useTemplateRef } from 'vue';
import type { Inspection } from '../../main/api/clusters';
import FigureFrame from '../ui/FigureFrame.vue';
import UiCanvas from '../ui/UiCanvas.vue';
import { formatInteger } from '../ui/format';
import { palette } from '../ui/palette';
import { HEADING, layoutMap, nodeAt } from './partition-layout';
import type { NodeStates } from './use-live-nodes';

const { inspection, states } = defineProps<{ inspection: Inspection; states?: NodeStates }>();
const emit = defineEmits<{ select: [name: string] }>();

const EQUIPMENT = [
  { label: 'CPUs only', series: 7 },
  { label: 'GPUs', series: 2 },
  { label: 'Vector Engines', series: 0 },
];
const STATES = [
  { label: 'idle', series: 2, pattern: /^idle$/ },
  { label: 'mixed', series: 4, pattern: /^mix/ },
  { label: 'allocated', series: 0, pattern: /^(alloc|comp)/ },
  { label: 'draining', series: 1, pattern: /^(drain|drng|maint)/ },
  { label: 'down', series: 5, pattern: /^(down|fail|inval)/ },
  { label: 'other', series: 7, pattern: /./ },
];

const viewport = useTemplateRef('viewport');
const { width, height } = useElementSize(viewport);
const { y: scrolled } = useScroll(viewport);
const layout = computed(() => layoutMap(inspection, width.value - 2, height.value));
const hovered = shallowRef<number>();

const classes = computed(() => (states ? STATES : EQUIPMENT));
const classOf = computed(() => {
  const stateOf = (name: string): number =>
    STATES.findIndex(({ pattern }) => pattern.test(states!.get(name)?.state.toLowerCase() ?? 'absent'));
  return states ? Uint8Array.from(inspection.names, stateOf) : inspection.equipment;
});
const legend = computed(() => {
  const counts = classes.value.map(() => 0);
  for (const index of classOf.value) counts[index]++;
  return classes.value.map((entry, index) => ({ ...entry, count: counts[index] })).filter(({ count }) => count > 0);
});
const selected = computed(() => inspection.names.indexOf(inspection.node?.name ?? ''));

const caption = computed(() => {
  const name = inspection.names.at(hovered.value ?? Infinity);
  const live = states?.get(name ?? '');
  return name && [name, live?.state ?? (states && 'not on the host'), live?.reason].filter(Boolean).join(' · ');
});

function draw(context: CanvasRenderingContext2D, _: number, visible: number): void {
  const { bands, step, columns } = layout.value;
  const colours = classes.value.map(({ series }) => palette.value.series(series));
  const [nodeClass, current, side] = [classOf.value, selected.value, step - (step > 8 ? 3 : 1)];
  context.translate(1, -scrolled.value);
  context.strokeStyle = palette.value.text;
  context.lineWidth = 2;
  for (const { title, members, top } of bands) {
    context.fillStyle = palette.value.text;
    context.fillText(title, 0, top + 12);
    const rowAt = (y: number): number => Math.max(0, Math.floor((y - top - HEADING) / step));
    const end = Math.min(members.length, (rowAt(scrolled.value + visible) + 1) * columns);
    let painted = -1;
    for (let cell = rowAt(scrolled.value) * columns; cell < end; cell++) {
      const [x, y] = [(cell % columns) * step, top + HEADING + Math.floor(cell / columns) * step];
      if (painted !== nodeClass[members[cell]]) context.fillStyle = colours[(painted = nodeClass[members[cell]])];
      context.fillRect(x, y, side, side);
      if (members[cell] === current) context.strokeRect(x - 0.5, y - 0.5, side + 1, side + 1);
    }
  }
}

function point({ clientX, clientY }: MouseEvent): number | undefined {
  const { left, top } = viewport.value!.getBoundingClientRect();
  return (hovered.value = nodeAt(layout.value, clientX - left - 1, clientY - top + scrolled.value));
}

function choose(position: number | undefined): void {
  if (position !== undefined && position in inspection.names) emit('select', inspection.names[position]);
}
</script>

<template>
  <FigureFrame title="Partitions" class="grow padded">
    <template #actions><slot /></template>
    <div class="frame grow">
      <div
        ref="viewport"
        class="viewport"
        role="group"
        aria-label="Nodes by partition. The left and right arrow keys select a node."
        tabindex="0"
        @mousemove="point"
        @mouseleave="hovered = undefined"
        @click="choose(point($event))"
        @keydown.left.prevent="choose(selected - 1)"
        @keydown.right.prevent="choose(selected + 1)"
      >
        <div :style="{ height: `${Math.max(layout.height, height)}px` }">
          <div class="picture column" :style="{ height: `${height}px` }">
            <UiCanvas :label="layout.bands.map(({ title }) => title).join('; ')" :draw />
          </div>
        </div>
      </div>
    </div>
    <p v-if="caption" class="legend ellipsis">{{ caption }}</p>
    <p v-else class="legend row muted">
      <span v-for="{ label, series, count } in legend" :key="label">
        <span class="swatch" :style="{ background: `var(--series-${series})` }" /> {{ label }}:
        {{ formatInteger(count) }}
      </span>
    </p>
  </FigureFrame>
</template>

<style scoped>
.frame {
  position: relative;
}
.viewport {
  position: absolute;
  inset: 0;
  overflow: hidden auto;
  cursor: pointer;
}
.picture {
  position: sticky;
  top: 0;
}
.legend {
  flex: none;
  gap: 12px;
  height: 20px;
  white-space: nowrap;
}
</style>

<script setup lang="ts">
import { computed, shallowRef } from 'vue';
import type { GraphName, PartitionPicture } from '../../main/api/partitions';
import FigureFrame from '../ui/FigureFrame.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiChoice from '../ui/UiChoice.vue';
import SphereView from '../ui/globe/SphereView.vue';
import ViewChoice from '../ui/globe/ViewChoice.vue';
import { type Projection, initialView } from '../ui/globe/projection';
import { type Shader, toPixels } from '../ui/globe/raster';
import { palette } from '../ui/palette';
import { GRAPHS } from './labels';

/** More numbers than this would hide the parts. */
const MAX_LABELS = 64;
/** The radius, in pixels, from which the parts' numbers are drawn larger. */
const LARGE_GLOBE = 350;
const OPACITY = { halo: 1, owned: 0.55, elsewhere: 0.14 };

const { picture } = defineProps<{ picture?: PartitionPicture & { focus?: number }; error?: string }>();
const show = defineModel<GraphName>('show', { required: true });
const focus = defineModel<number>('focus');

const view = shallowRef({ ...initialView(), longitude: 20 });
const edges = shallowRef(true);
const options = Object.entries(GRAPHS).map(([value, text]) => ({ value: value as GraphName, ...text }));

const cellAt = computed((): Shader => {
  const { rows, columns, cells } = picture!;
  const perRadian = rows / Math.PI;
  return (latitude, longitude) => {
    const row = ((rows - 0.001) * (0.5 - latitude / Math.PI)) | 0;
    return cells[row * columns + (((longitude * perRadian + 4.5 * columns) | 0) % columns)];
  };
});

const shader = computed((): Shader => {
  const { centres, focus: chosen } = picture!;
  const colours = Array.from({ length: centres.length / 3 }, (_, part) => palette.value.series(part));
  const [halo, owned, elsewhere] = Object.values(OPACITY).map((opacity) =>
    toPixels(colours, { colour: palette.value.background, opacity }),
  );
  const pixels = Uint32Array.from(
    colours.flatMap((_, part) => [(part === (chosen ?? part) ? owned : elsewhere)[part], halo[part]]),
  );
  const cell = cellAt.value;
  return (latitude, longitude) => pixels[cell(latitude, longitude)];
});

function overlay(context: CanvasRenderingContext2D, projection: Projection): void {
  const { arcs, centres } = picture!;
  if (edges.value) {
    context.beginPath();
    projection.traceArcs(context, arcs);
    Object.assign(context, { strokeStyle: palette.value.text, lineWidth: 0.4 });
    context.stroke();
  }
  if (centres.length > 3 * MAX_LABELS) return;
  Object.assign(context, { textAlign: 'center', textBaseline: 'middle', lineWidth: 3, lineJoin: 'round' });
  Object.assign(context, { fillStyle: palette.value.text, strokeStyle: palette.value.background });
  if (projection.scale > LARGE_GLOBE) context.font = context.font.replace(/\d+px/, '16px');
  for (let part = 0; 3 * part < centres.length; part++) {
    const [x, y, z] = centres.subarray(3 * part);
    const point = Math.hypot(x, y, z) > 0.4 && projection.project(x, y, z);
    if (!point) continue;
    context.strokeText(`${part}`, ...point);
    context.fillText(`${part}`, ...point);
  }
}

function describe(latitude: number, longitude: number): string {
  const cell = cellAt.value(latitude, longitude);
  return `part ${cell >> 1}${cell & 1 ? ', in a halo' : ''}`;
}

function pick(latitude: number, longitude: number): void {
  const part = cellAt.value(latitude, longitude) >> 1;
  focus.value = part === focus.value ? undefined : part;
}
</script>

<template>
  <FigureFrame title="Owners">
    <template #actions>
      <UiChoice v-model="show" label="Graph" :options />
      <ViewChoice v-model="view" />
    </template>
    <StateMessage v-if="error" kind="error" title="The owners cannot be drawn" :detail="error" />
    <SphereView
      v-else-if="picture"
      v-model:view="view"
      label="Source nodes coloured by owner"
      :shader
      :overlay
      :describe
      @pick="pick"
    />
    <StateMessage v-else kind="loading" title="Drawing the owners" />
    <div class="legend row muted">
      <span class="grow ellipsis">
        Strong colour:
        {{ focus === undefined ? 'halo nodes. Click a part for its own.' : `the halo of part ${focus}.` }}
      </span>
      <label class="row">
        <input v-model="edges" type="checkbox" />
        Cut edges{{ picture && picture.arcStride > 1 ? ` (1 in ${picture.arcStride})` : '' }}
      </label>
    </div>
  </FigureFrame>
</template>

<style scoped>
.legend {
  font-size: 12px;
}

.legend label {
  gap: 2px;
}
</style>

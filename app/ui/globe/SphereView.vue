<script setup lang="ts">
import { refAutoReset } from '@vueuse/core';
import { useTemplateRef, watch } from 'vue';
import UiCanvas from '../UiCanvas.vue';
import { drawGraticule } from './axes';
import { DEGREE, Projection, type View, formatPosition, initialView } from './projection';
import { Raster, type Shader } from './raster';

const KEY_TURN = 10;
const MAX_ZOOM = 8;
/** Few enough to shade at every frame on one core. The picture sharpens once it has been still for a moment. */
const MOVING_PIXELS = 200_000;
const STILL_AFTER_MS = 150;

const props = defineProps<{
  label: string;
  shader: Shader;
  /** Draws over the surface. */
  overlay?: (context: CanvasRenderingContext2D, projection: Projection) => void;
  /** What lies under the pointer, at angles in radians. */
  describe?: (latitude: number, longitude: number) => string;
}>();
const emit = defineEmits<{ pick: [latitude: number, longitude: number] }>();
/** Pictures that share a view turn together. */
const view = defineModel<View>('view', { required: true });

const canvas = useTemplateRef('canvas');
const readout = useTemplateRef('readout');
const [sharp, coarse] = [new Raster(), new Raster(MOVING_PIXELS)];
const moving = refAutoReset(false, STILL_AFTER_MS);
watch(view, () => (moving.value = true));
let drag: { x: number; y: number; from: View; moved: boolean } | undefined;

function draw(context: CanvasRenderingContext2D, width: number, height: number): void {
  const projection = new Projection({ ...view.value }, width, height);
  (moving.value ? coarse : sharp).drawSphere(context, projection, props.shader);
  drawGraticule(context, projection);
  props.overlay?.(context, projection);
}

const currentProjection = (): Projection => new Projection(view.value, canvas.value!.width, canvas.value!.height);

function move(from: View, east: number, north: number, zoom = 1): void {
  const globe = from.kind === 'globe';
  view.value = {
    kind: from.kind,
    longitude: (from.longitude + east) % 360,
    latitude: globe ? Math.min(90, Math.max(-90, from.latitude + north)) : from.latitude,
    zoom: globe ? Math.min(MAX_ZOOM, Math.max(1, from.zoom * zoom)) : from.zoom,
  };
}

function under({ offsetX, offsetY }: PointerEvent): [number, number] | undefined {
  const angles = new Float32Array(2);
  currentProjection().invert(offsetX, offsetY, angles, 0);
  return Number.isNaN(angles[0]) ? undefined : [angles[0], angles[1] + view.value.longitude * DEGREE];
}

function press(event: PointerEvent): void {
  (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
  drag = { x: event.clientX, y: event.clientY, from: { ...view.value }, moved: false };
}

function point(event: PointerEvent): void {
  const angles = drag || event.type === 'pointerleave' ? undefined : under(event);
  const place = angles && formatPosition(angles[0] / DEGREE, angles[1] / DEGREE).join(' ');
  readout.value!.textContent = angles ? `${place}  ${props.describe?.(...angles) ?? ''}` : '';
  if (!drag) return;
  const [right, down] = [event.clientX - drag.x, event.clientY - drag.y];
  const perPixel = 1 / (currentProjection().scale * DEGREE);
  drag.moved ||= Math.hypot(right, down) > 3;
  if (drag.moved) move(drag.from, -right * perPixel, down * perPixel);
}

function release(event: PointerEvent): void {
  const angles = event.type === 'pointerup' && drag?.moved === false ? under(event) : undefined;
  drag = undefined;
  if (angles) emit('pick', ...angles);
}

function zoom(event: WheelEvent): void {
  if (view.value.kind !== 'globe') return;
  event.preventDefault();
  move(view.value, 0, 0, Math.exp(-event.deltaY / 500));
}

function pressKey(event: KeyboardEvent): void {
  const turn = KEY_TURN / view.value.zoom;
  const action = {
    ArrowLeft: () => move(view.value, -turn, 0),
    ArrowRight: () => move(view.value, turn, 0),
    ArrowUp: () => move(view.value, 0, turn),
    ArrowDown: () => move(view.value, 0, -turn),
    '+': () => move(view.value, 0, 0, 1.25),
    '-': () => move(view.value, 0, 0, 0.8),
    Home: () => (view.value = initialView(view.value.kind)),
  }[event.key];
  if (!action || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  action();
}
</script>

<template>
  <UiCanvas
    ref="canvas"
    class="sphere"
    :label
    :draw
    role="application"
    tabindex="0"
    :aria-label="`${label}. Arrow keys turn it, plus and minus zoom, and Home resets.`"
    @pointerdown="press"
    @pointermove="point"
    @pointerleave="point"
    @pointerup="release"
    @pointercancel="release"
    @wheel="zoom"
    @keydown="pressKey"
  >
    <span ref="readout" class="readout" />
  </UiCanvas>
</template>

<style scoped>
.sphere {
  cursor: grab;
  touch-action: none;
}

.readout {
  position: absolute;
  top: 0;
  left: 0;
  padding: 0 4px;
  border-radius: var(--radius);
  background: var(--background);
  font-size: 11px;
  white-space: pre;
  pointer-events: none;
}

.readout:empty {
  display: none;
}
</style>

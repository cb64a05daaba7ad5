<script setup lang="ts">
import { computed, useId } from 'vue';
import type { ClusterNode } from '../../main/api/clusters';
import type { Box } from './box';
import { type NodePart, type PartStyle, WIDTH, deviceName, hcasOf, layoutNode } from './node-layout';

const props = defineProps<{
  node: ClusterNode;
  coreStyle?: (core: number) => PartStyle | undefined;
  /** By position in `node.devices`. */
  deviceStyle?: (position: number) => PartStyle | undefined;
  /** Hatches the cores and devices that have no style. */
  hatchIdle?: boolean;
  /** The HCAs to draw, by default those that the node uses. */
  hcas?: string[];
  /** Of the drawing, in the units of its 10-unit text. */
  width?: number;
  /** Makes sockets, devices and HCAs buttons. */
  interactive?: boolean;
  /** A device, or the host, whose lines stand out. */
  selected?: NodePart;
}>();
const emit = defineEmits<{
  hover: [part: NodePart | undefined];
  pick: [part: NodePart, event: MouseEvent | KeyboardEvent];
}>();

const id = useId();
const hcaNames = computed(() => props.hcas ?? hcasOf(props.node));
const layout = computed(() => layoutNode(props.node, hcaNames.value, props.width));

interface Shape {
  part: NodePart;
  box: Box;
  title: string;
  lines: string[];
  color?: string;
  isHatched?: boolean;
}

const clip = (text: string, { width }: Box): string =>
  text.length * 6 > width ? `${text.slice(0, width / 6 - 1)}…` : text;

function coreShape(box: Box, index: number): Shape {
  const style = props.coreStyle?.(index);
  const isReserved = props.node.reservedCores.includes(index);
  const title = style?.title ?? `Core ${index}${isReserved ? ', reserved for the system' : ''}`;
  const lines = box.width < 16 || (!style && props.hatchIdle) ? [] : [style?.label ?? String(index)];
  return {
    part: { kind: 'core', index },
    box,
    title,
    lines,
    color: style?.color,
    isHatched: !style && (props.hatchIdle || isReserved),
  };
}

function deviceShape(box: Box, index: number): Shape {
  const { type, file, cores } = props.node.devices[index];
  const style = props.deviceStyle?.(index);
  const name = deviceName(props.node, index);
  const title = style?.title ?? [name, type ?? [], file ?? [], cores.length === 0 ? 'any core' : []].flat().join(', ');
  const lines = [name, style?.label ?? type ?? []].flat().map((line) => clip(line, box));
  return {
    part: { kind: 'device', index },
    box,
    title,
    lines,
    color: style?.color,
    isHatched: !style && props.hatchIdle,
  };
}

const shapes = computed((): Shape[] => {
  const { sockets, cores, devices, hcas, host } = layout.value;
  const named = (kind: NodePart['kind'], index: number, box: Box, title: string): Shape => ({
    part: { kind, index },
    box,
    title,
    lines: [kind === 'socket' ? title : clip(title, box)],
  });
  return [
    ...sockets.map((box, index) => named('socket', index, box, box.label)),
    ...cores.flatMap(coreShape),
    ...devices.map(deviceShape),
    ...hcas.map((box, index) => named('hca', index, box, hcaNames.value[index])),
    ...(host ? [named('host', 0, host, 'Host processes')] : []),
  ];
});

const isSelected = ({ kind, index }: NodePart): boolean =>
  props.selected?.kind === kind && props.selected.index === index;

function buttonAttributes({ part, title }: Shape): object {
  if (!props.interactive || part.kind === 'core') return {};
  const isSelectable = part.kind === 'device' || part.kind === 'host';
  return {
    role: 'button',
    tabindex: 0,
    'aria-label': title,
    'aria-pressed': isSelectable ? isSelected(part) : undefined,
  };
}

function baseline({ part, box, lines }: Shape, line: number): number {
  return part.kind === 'socket' ? box.y + 14 : box.y + box.height / 2 + 3.5 + (line - (lines.length - 1) / 2) * 12;
}
</script>

<template>
  <svg
    :viewBox="`0 0 ${width ?? WIDTH} ${layout.height}`"
    :class="['diagram', { interactive }]"
    :role="interactive ? 'group' : 'img'"
    :aria-label="`${node.name}: ${node.sockets * node.coresPerSocket} cores, ${node.devices.length} devices`"
    @mouseleave="emit('hover', undefined)"
  >
    <defs>
      <pattern :id width="5" height="5" patternUnits="userSpaceOnUse" patternTransform="rotate(45)">
        <path d="M0 0V5" class="hatch" />
      </pattern>
    </defs>
    <path
      v-for="(link, index) in layout.links"
      :key="index"
      :d="link.path"
      :class="[
        'link',
        {
          partial: link.isPartial,
          selected: isSelected({ kind: link.device === undefined ? 'host' : 'device', index: link.device ?? 0 }),
        },
      ]"
    />
    <g
      v-for="shape in shapes"
      :key="`${shape.part.kind}${shape.part.index}`"
      :class="['part', shape.part.kind, { selected: isSelected(shape.part), marked: shape.color }]"
      :data-part="`${shape.part.kind} ${shape.part.index}`"
      v-bind="buttonAttributes(shape)"
      @mouseenter="emit('hover', shape.part)"
      @mouseleave="emit('hover', undefined)"
      @click="emit('pick', shape.part, $event)"
      @keydown.enter.space.prevent="emit('pick', shape.part, $event)"
    >
      <title>{{ shape.title }}</title>
      <rect
        v-bind="{ x: shape.box.x, y: shape.box.y, width: shape.box.width, height: shape.box.height }"
        :rx="shape.part.kind === 'hca' ? 11 : 3"
        :style="{ fill: shape.color, stroke: shape.color }"
        :fill="shape.isHatched ? `url(#${id})` : undefined"
        :class="{ hatched: shape.isHatched }"
      />
      <text
        v-for="(line, index) in shape.lines"
        :key="index"
        :x="shape.box.x + shape.box.width / 2"
        :y="baseline(shape, index)"
      >
        {{ line }}
      </text>
    </g>
  </svg>
</template>

<style scoped>
.diagram {
  display: block;
  width: 100%;
  font: 10px var(--font);
  user-select: none;
}
rect {
  stroke: var(--border);
}
rect:not(.hatched) {
  fill: var(--background);
}
.socket rect,
.hca rect,
.device rect:not(.hatched) {
  fill: var(--surface);
}
.device rect,
.hca rect,
.host rect {
  stroke: var(--muted);
}
.marked rect {
  fill-opacity: 0.45;
}
text {
  fill: var(--text);
  text-anchor: middle;
}
.core:not(.marked) text,
.socket text {
  fill: var(--muted);
}
.core text {
  font-size: 9px;
}
.hatch {
  stroke: var(--border);
  stroke-width: 2;
}
.link {
  fill: none;
  stroke: var(--muted);
}
.link.partial {
  stroke-dasharray: 3 3;
}
.link.selected,
.selected rect,
.interactive .part:hover rect,
.part:focus-visible rect {
  stroke: var(--accent);
  stroke-width: 2;
}
.part:focus-visible rect {
  stroke-dasharray: 4 2;
}
.interactive .part {
  cursor: pointer;
  outline: none;
}
</style>

<script setup lang="ts">
import { Plus, Undo2 } from '@lucide/vue';
import { useElementSize } from '@vueuse/core';
import { computed, ref, shallowRef, useTemplateRef, watch } from 'vue';
import type { ClusterNode, Device } from '../../main/api/clusters';
import { formatBytes, formatCount } from '../../main/support/units';
import FigureFrame from '../ui/FigureFrame.vue';
import NodeDiagram from '../ui/NodeDiagram.vue';
import UiButton from '../ui/UiButton.vue';
import { ask } from '../ui/dialogs';
import { type NodePart, type PartStyle, WIDTH, coresPerBlock, deviceName, hcasOf, layoutNode } from '../ui/node-layout';

/** A change to a device, by its position, or to the host. It is worked out from what they have when its turn comes. */
export interface Assignment {
  device?: number;
  change(now: Pick<Device, 'cores' | 'hcas'>): { cores?: number[] | string; hcas?: string[] };
}

const { node, nearCores } = defineProps<{
  node: ClusterNode;
  /** The nodes that the same lines describe. */
  alike?: string;
  /** The cores of each device, as gres.conf would have them. */
  nearCores: string[];
}>();
const emit = defineEmits<{ assign: [assignment: Assignment]; reveal: [device: number]; undo: [] }>();

const chosen = shallowRef<NodePart>();
const position = computed(() => (chosen.value?.kind === 'device' ? chosen.value.index : undefined));
const device = computed(() => (position.value === undefined ? undefined : node.devices.at(position.value)));
const takesHcas = computed(() => chosen.value?.kind === 'host' || device.value?.kind === 've');
let anchor = 0;

/** An HCA stays in the picture after its last line is taken away, so that it can be given again. */
const hcas = ref<string[]>([]);
const unlinked = new Set<string>();
watch(
  () => node,
  (now, before) => {
    if (now.name !== before?.name) [chosen.value, hcas.value] = [undefined, []];
    hcas.value = [...new Set([...hcas.value.filter((name) => unlinked.has(name)), ...hcasOf(now)])].sort();
  },
  { immediate: true },
);

/** Any larger, the drawing's text would dwarf the window's. */
const MOST_SCALE = 1.6;

const pane = useElementSize(useTemplateRef('drawing'));
/** A node of many cores is laid out wider, where that lets it be drawn larger. */
const width = computed(() => {
  const scaleAt = (span: number): number =>
    Math.min(MOST_SCALE, pane.width.value / span, pane.height.value / layoutNode(node, hcas.value, span).height);
  const wider = [1.25, 1.5, 2, 2.5].map((factor) => factor * WIDTH);
  return wider.reduce((best, span) => (scaleAt(span) > 1.1 * scaleAt(best) ? span : best), WIDTH);
});

const summary = computed(() => {
  const shape = `${formatCount(node.sockets, 'socket')} × ${formatCount(node.coresPerSocket, 'core')}`;
  const threads = node.threadsPerCore > 1 ? ` × ${node.threadsPerCore} threads` : '';
  const gres = node.gres.map(({ name, type, count }) => `${count} × ${type ?? name}`);
  return [shape + threads, formatBytes(node.memoryMiB * 2 ** 20), ...gres, ...node.features].join(' · ');
});

const near = computed(() => new Set(device.value?.cores));
const coreStyle = (core: number): PartStyle | undefined =>
  near.value.has(core) ? { color: 'var(--accent)' } : undefined;
const span = (first: number, last: number): number[] => Array.from({ length: last - first + 1 }, (_, i) => first + i);

function toggled<T>(items: T[], item: T): T[] {
  return items.includes(item) ? items.filter((other) => other !== item) : [...items, item];
}

function assign(change: Assignment['change']): void {
  emit('assign', { device: position.value, change });
}

function pickSocket(socket: number, isExtending: boolean): void {
  const whole = span(socket * coresPerBlock(node), (socket + 1) * coresPerBlock(node) - 1);
  assign(({ cores }) => ({ cores: isExtending ? [...cores, ...whole] : whole.join() === cores.join() ? [] : whole }));
}

function pickCore(core: number, isExtending: boolean): void {
  const range = span(Math.min(anchor, core), Math.max(anchor, core));
  if (!isExtending) anchor = core;
  assign(({ cores }) => ({ cores: isExtending ? range : toggled(cores, core) }));
}

function pick(part: NodePart, { shiftKey }: MouseEvent | KeyboardEvent): void {
  if (part.kind === 'device' || part.kind === 'host') {
    chosen.value = part;
    if (part.kind === 'device') emit('reveal', part.index);
  } else if (part.kind === 'hca') {
    const name = hcas.value[part.index];
    unlinked.add(name);
    if (takesHcas.value) assign((now) => ({ hcas: toggled(now.hcas, name) }));
  } else if (device.value) {
    (part.kind === 'socket' ? pickSocket : pickCore)(part.index, shiftKey);
  }
}

function typeCores(event: Event): void {
  const cores = (event.target as HTMLInputElement).value;
  assign(() => ({ cores }));
}

async function addHca(): Promise<void> {
  const initial = `mlx5_${hcas.value.length}:1`;
  const name = await ask({
    kind: 'text',
    title: 'Add an HCA',
    detail: 'Its device and port, as ibstat lists them.',
    initial,
  });
  if (name) assign((now) => ({ hcas: [...new Set([...now.hcas, name.trim()])] }));
}

const hint = computed(() => {
  if (device.value) return `Click a socket, cores (Shift for a range)${takesHcas.value ? ' or an HCA' : ''}.`;
  return takesHcas.value ? 'Click an HCA to add or remove it.' : 'Select a device to assign its cores and HCAs.';
});
</script>

<template>
  <FigureFrame :title="`Node ${node.name}`" class="grow padded">
    <template #actions>
      <span v-if="alike && alike !== node.name" class="alike muted ellipsis" :title="alike">one of {{ alike }}</span>
    </template>
    <p class="muted summary">{{ summary }}</p>
    <div ref="drawing" class="drawing grow">
      <NodeDiagram
        :node
        :hcas
        :width
        :core-style
        :style="{ maxWidth: `${MOST_SCALE * width}px` }"
        :selected="chosen"
        :interactive="node.devices.length > 0"
        @pick="pick"
      />
    </div>
    <div v-if="node.devices.length" class="tools row">
      <label v-if="device" class="row">
        <span class="label">{{ deviceName(node, position!) }} cores</span>
        <input :value="nearCores[position!]" placeholder="any" class="mono cores" @change="typeCores" />
      </label>
      <span class="muted grow hint">{{ hint }}</span>
      <UiButton v-if="takesHcas" variant="quiet" :icon="Plus" label="Add an HCA" @click="addHca" />
      <UiButton v-if="chosen" variant="quiet" :icon="Undo2" label="Undo" @click="emit('undo')" />
    </div>
  </FigureFrame>
</template>

<style scoped>
.alike {
  max-width: 50%;
}
.summary,
.tools {
  flex: none;
}
.drawing {
  position: relative;
  margin: 6px 0;
}
.drawing > svg {
  position: absolute;
  inset: 0;
  height: 100%;
  margin: auto;
}
.tools {
  min-height: 28px;
}
.hint {
  font-size: 11px;
  line-height: 1.25;
}
.label {
  white-space: nowrap;
}
.cores {
  width: 72px;
}
</style>

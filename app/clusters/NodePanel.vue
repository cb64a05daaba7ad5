<script setup lang="ts">
import { Plus, Undo2 } from '@lucide/vue';
import { computed, ref, shallowRef, watch } from 'vue';
import type { ClusterNode, Device } from '../../main/api/clusters';
import { formatBytes, formatCount } from '../../main/support/units';
import FigureFrame from '../ui/FigureFrame.vue';
import NodeDiagram from '../ui/NodeDiagram.vue';
import UiButton from '../ui/UiButton.vue';
import { ask } from '../ui/dialogs';
import { type NodePart, type PartStyle, coresPerBlock, deviceName, hcasOf } from '../ui/node-layout';

export interface Assignment {
  device?: number;
  cores?: number[] | string;
  hcas?: string[];
}

const { node, nearCores } = defineProps<{
  node: ClusterNode;
  /** The nodes that the same lines describe. */
  alike?: string;
  /** The cores of each device, as gres.conf would have them. */
  nearCores: string[];
}>();
const emit = defineEmits<{ assign: [assignment: Assignment]; reveal: [source: Device['source']]; undo: [] }>();

const chosen = shallowRef<NodePart>();
const position = computed(() => (chosen.value?.kind === 'device' ? chosen.value.index : undefined));
const device = computed(() => (position.value === undefined ? undefined : node.devices.at(position.value)));
const takesHcas = computed(() => chosen.value?.kind === 'host' || device.value?.kind === 've');
const ownHcas = computed(() => device.value?.hcas ?? node.hostHcas);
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

function coresAfter({ kind, index }: NodePart, isExtending: boolean): number[] {
  const now = device.value!.cores;
  if (kind === 'socket') {
    const whole = span(index * coresPerBlock(node), (index + 1) * coresPerBlock(node) - 1);
    return isExtending ? [...new Set([...now, ...whole])] : whole.join() === now.join() ? [] : whole;
  }
  if (isExtending) return span(Math.min(anchor, index), Math.max(anchor, index));
  anchor = index;
  return toggled(now, index);
}

function pick(part: NodePart, { shiftKey }: MouseEvent | KeyboardEvent): void {
  if (part.kind === 'device' || part.kind === 'host') {
    chosen.value = part;
    if (device.value) emit('reveal', device.value.source);
  } else if (part.kind === 'hca') {
    unlinked.add(hcas.value[part.index]);
    if (takesHcas.value)
      emit('assign', { device: position.value, hcas: toggled(ownHcas.value, hcas.value[part.index]) });
  } else if (device.value) {
    emit('assign', { device: position.value, cores: coresAfter(part, shiftKey) });
  }
}

async function addHca(): Promise<void> {
  const initial = `mlx5_${hcas.value.length}:1`;
  const name = await ask({
    kind: 'text',
    title: 'Add an HCA',
    detail: 'Its device and port, as ibstat lists them.',
    initial,
  });
  if (name) emit('assign', { device: position.value, hcas: [...new Set([...ownHcas.value, name.trim()])] });
}

const hint = computed(() => {
  if (device.value) return `Click a socket, cores (Shift for a range)${takesHcas.value ? ' or an HCA' : ''}.`;
  return takesHcas.value ? 'Click an HCA to add or remove it.' : 'Select a device to assign its cores and HCAs.';
});
</script>

<template>
  <FigureFrame :title="`Node ${node.name}`" class="grow">
    <template #actions>
      <span v-if="alike && alike !== node.name" class="alike muted ellipsis" :title="alike">one of {{ alike }}</span>
    </template>
    <p class="muted summary">{{ summary }}</p>
    <div class="drawing grow">
      <NodeDiagram :node :hcas :core-style :selected="chosen" :interactive="node.devices.length > 0" @pick="pick" />
    </div>
    <div v-if="node.devices.length" class="tools row">
      <label v-if="device" class="row">
        <span class="label">{{ deviceName(node, position!) }} cores</span>
        <input
          :value="nearCores[position!]"
          placeholder="any"
          class="mono cores"
          @change="emit('assign', { device: position, cores: ($event.target as HTMLInputElement).value })"
        />
      </label>
      <span class="muted grow ellipsis" :title="hint">{{ hint }}</span>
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
  height: 100%;
}
.tools {
  min-height: 28px;
}
.label {
  white-space: nowrap;
}
.cores {
  width: 72px;
}
</style>

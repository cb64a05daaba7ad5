<script setup lang="ts">
import { useElementSize } from '@vueuse/core';
import { computed, shallowRef, useTemplateRef } from 'vue';
import type { Rank, Tile } from '../../main/api/jobs';
import { formatCount } from '../../main/support/units';
import NodeDiagram from '../ui/NodeDiagram.vue';
import { WIDTH, hcasOf, layoutNode, type NodePart, type PartStyle } from '../ui/node-layout';
import { palette } from '../ui/palette';

const { tiles, groups } = defineProps<{ tiles: Tile[]; groups: string[] }>();

const MAX_TILES = 48;
const [GAP, CAPTION] = [10, 20];
/** How far a node may shrink or grow from its natural width. */
const [LEAST_SCALE, MOST_SCALE] = [0.8, 1.4];

const { width, height: room } = useElementSize(useTemplateRef('frame'));
const columns = computed(() =>
  Math.max(1, Math.min(tiles.length, Math.floor(width.value / (WIDTH * LEAST_SCALE + GAP)))),
);

function ranksOn({ node, ranks }: Tile, { kind, index }: NodePart): Rank[] {
  if (kind === 'core') return ranks.filter(({ cores }) => cores.includes(index));
  const device = kind === 'device' ? node.devices[index] : undefined;
  return device?.name === 'gpu' ? ranks.filter(({ devices }) => devices.includes(device.index)) : [];
}

function styleOf(ranks: Rank[], { kind }: NodePart): PartStyle | undefined {
  if (ranks.length === 0) return undefined;
  const [first, last] = [ranks[0], ranks.at(-1)!];
  const numbers = first === last ? `rank ${first.rank}` : `ranks ${first.rank}–${last.rank}`;
  const label = kind === 'device' ? numbers : first === last && first.rank < 1000 ? String(first.rank) : '';
  return { color: palette.value.series(first.group), label, title: `${groups[first.group]}, ${numbers}` };
}

const layout = computed(() => {
  const bottoms = new Array<number>(columns.value).fill(0);
  const boxes = tiles.slice(0, MAX_TILES).map((tile, index) => {
    const hcas = tile.ranks.some((rank) => rank.hcas.length > 0) ? hcasOf(tile.node) : [];
    const { height } = layoutNode(tile.node, hcas);
    const column = index % columns.value;
    if (column === 0) bottoms.fill(Math.max(...bottoms));
    const box = { tile, hcas, x: column * (WIDTH + GAP), y: bottoms[column], height };
    bottoms[column] += CAPTION + height + GAP;
    return box;
  });
  return { boxes, width: columns.value * (WIDTH + GAP) - GAP, height: Math.max(...bottoms) };
});
const scale = computed(() => Math.min(MOST_SCALE, Math.max(1, (room.value - GAP) / layout.value.height)));

const hovered = shallowRef<Rank[]>([]);
const styleFor = (tile: Tile, kind: 'core' | 'device') => (index: number) =>
  styleOf(ranksOn(tile, { kind, index }), { kind, index });

function caption({ nodes, count, ranks }: Tile): string {
  const held = formatCount(ranks.length, 'rank');
  return count === 1 ? `${nodes} · ${held}` : `${formatCount(count, 'node')} like this · ${held} each · ${nodes}`;
}
</script>

<template>
  <div ref="frame" class="frame grow">
    <div class="scroll pane" tabindex="0" role="region" aria-label="Nodes">
      <svg :viewBox="`0 0 ${layout.width} ${layout.height}`" :style="{ maxWidth: `${layout.width * scale}px` }">
        <svg
          v-for="{ tile, hcas, x, y, height } in layout.boxes"
          :key="tile.nodes"
          :x
          :y
          :width="WIDTH"
          :height="height + CAPTION"
        >
          <text y="13" class="caption">{{ caption(tile) }}</text>
          <svg :y="CAPTION" :width="WIDTH" :height>
            <NodeDiagram
              :node="tile.node"
              :hcas
              :core-style="styleFor(tile, 'core')"
              :device-style="styleFor(tile, 'device')"
              hatch-idle
              @hover="hovered = $event ? ranksOn(tile, $event) : []"
            />
          </svg>
        </svg>
      </svg>
      <p v-if="tiles.length > MAX_TILES" class="muted">The Ranks tab lists the other nodes.</p>
    </div>
    <div v-if="hovered.length > 0" class="card floating" role="tooltip">
      <h3>Rank {{ hovered[0].rank }} of {{ groups[hovered[0].group] }}</h3>
      <p v-if="hovered.length > 1" class="muted">and {{ hovered.length - 1 }} more that share it</p>
      <p v-if="hovered[0].hcas.length > 0">HCA {{ hovered[0].hcas.join(', ') }}</p>
      <p v-for="(value, name) in hovered[0].env" :key="name" class="mono ellipsis">{{ name }}={{ value }}</p>
    </div>
  </div>
</template>

<style scoped>
.frame {
  position: relative;
}

.pane {
  position: absolute;
  inset: 0;
}

.pane > svg {
  display: block;
  margin: auto;
}

.caption {
  fill: var(--text);
  font-size: 12px;
  font-weight: 600;
}

.card {
  position: absolute;
  right: 12px;
  bottom: 4px;
  max-width: 60%;
  padding: 8px 10px;
  pointer-events: none;
}
</style>

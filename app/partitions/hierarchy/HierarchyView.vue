<script setup lang="ts">
import { computed, ref, watch } from 'vue';
import type { HierarchyOutline } from '../../../main/api/solver';
import { formatCount } from '../../../main/support/units';
import DataTable from '../../ui/DataTable.vue';
import FigureFrame from '../../ui/FigureFrame.vue';
import UiCanvas from '../../ui/UiCanvas.vue';
import UiField from '../../ui/UiField.vue';
import type { Column } from '../../ui/data-table';
import { formatValue } from '../../ui/format';
import { drawTiers } from './draw-tiers';
import { tiersOf } from './tiers';

const { hierarchy } = defineProps<{ hierarchy: HierarchyOutline }>();

const tiers = computed(() => tiersOf(hierarchy));
const blocks = computed(() => hierarchy.shares[hierarchy.shares.length - 1].end);
const zooms = computed(() => [100, 1000, 10_000, 100_000].filter((count) => count < blocks.value));
const [shown, start] = [ref(0), ref(0)];
watch(blocks, (count) => ([shown.value, start.value] = [count, 0]), { immediate: true });

function draw(context: CanvasRenderingContext2D, width: number, height: number): void {
  drawTiers(context, width, height, tiers.value, {
    start: Math.min(start.value, blocks.value - shown.value),
    count: shown.value,
  });
}

const rows = computed(() =>
  tiers.value.map((strands, tier) => {
    const sum = (key: 'blocks' | 'chains' | 'separators'): number =>
      strands.reduce((total, { level }) => total + level[key], 0);
    const longestChain = Math.max(...strands.map(({ level }) => level.longestChain));
    return {
      level: tier + 1,
      blocks: sum('blocks'),
      chains: sum('chains'),
      longestChain,
      separators: sum('separators'),
    };
  }),
);
type Row = (typeof rows.value)[number];
const LABELS = {
  level: 'Level',
  blocks: 'Blocks',
  chains: 'Chains',
  longestChain: 'Longest chain',
  separators: 'Separators',
};
const columns = (Object.keys(LABELS) as (keyof Row)[]).map((id): Column<Row> => ({
  id,
  label: LABELS[id],
  value: (row) => row[id],
  text: (row) => formatValue(row[id]),
  numeric: true,
}));
const steps = computed(() => rows.value.reduce((sum, { longestChain }) => sum + longestChain, 0));
</script>

<template>
  <FigureFrame class="grow" title="Chains and separators" :style="{ maxHeight: `${120 * (tiers.length + 1)}px` }">
    <template v-if="zooms.length > 0" #actions>
      <input
        v-if="shown < blocks"
        v-model.number="start"
        type="range"
        min="0"
        :max="blocks - shown"
        aria-label="First block shown"
      />
      <UiField label="Show" inline>
        <select v-model="shown">
          <option :value="blocks">all blocks</option>
          <option v-for="count in zooms" :key="count" :value="count">{{ formatValue(count) }} blocks</option>
        </select>
      </UiField>
    </template>
    <UiCanvas :label="`${tiers.length} levels of chains and separators`" :draw />
    <p class="muted">
      Chains, in their partition's colour, are eliminated together; the separators between them rise to the next level.
      Dependent steps: {{ formatValue(steps) }}, for {{ formatCount(blocks, 'block') }}.
    </p>
  </FigureFrame>
  <DataTable class="levels" label="Levels" :columns :rows />
</template>

<style scoped>
.levels {
  flex: none;
  max-width: 900px;
  height: max(190px, 25vh);
}
</style>

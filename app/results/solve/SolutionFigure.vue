<script setup lang="ts">
import { computed, ref } from 'vue';
import type { SolveReport } from '../../../main/api/solver';
import FigureFrame from '../../ui/FigureFrame.vue';
import LineChart from '../../ui/LineChart.vue';
import StateMessage from '../../ui/StateMessage.vue';
import UiChoice from '../../ui/UiChoice.vue';
import { api } from '../../ui/api';
import type { Series } from '../../ui/line-chart';
import { useQuery } from '../../ui/use-query';
import IndexField from './IndexField.vue';
import SolutionImage from './SolutionImage.vue';

const { runId, report, listed } = defineProps<{
  runId: string;
  report: SolveReport;
  /** Whether the batch is small enough to have a table of its systems. */
  listed: boolean;
}>();
const system = defineModel<number>('system', { required: true });

// Blocks mean nothing to the user once the rows were reordered.
const inBlocks = !report.reordered && report.size > 1 && report.blocks > 1;
const VIEWS = [
  { value: 'rows', label: 'All rows' },
  { value: 'component', label: 'One per block', hint: 'The same row of every block, such as one state over time' },
  { value: 'image', label: 'Image', hint: 'A column of cells for each block, as for a grid' },
] as const;
const view = ref<(typeof VIEWS)[number]['value']>(
  !inBlocks ? 'rows' : report.size > 12 && !report.hasDeviations ? 'image' : 'component',
);
const [column, component] = [ref(0), ref(0)];

const selection = computed(() => ({ id: runId, system: system.value, column: column.value }));
const line = useQuery((signal) => {
  const input = { ...selection.value, component: view.value === 'component' ? component.value : undefined };
  return view.value === 'image' ? undefined : api.solver.series(input, { signal });
});
const image = useQuery((signal) =>
  view.value === 'image' ? api.solver.field(selection.value, { signal }) : undefined,
);
const error = computed(() => line.error.value ?? image.error.value);
const unsolved = computed(() => Number.isNaN((line.data.value ?? image.data.value)?.values[0]));

const series = computed((): Series[] => {
  const { positions: x = [], values = [], deviations } = line.data.value ?? {};
  const solution: Series = { label: 'Solution', x, y: values, color: 0, style: x.length < 50 ? 'marked' : 'line' };
  if (!deviations) return [solution];
  const edge = (sign: number): number[] => values.map((value, at) => value + 2 * sign * deviations[at]);
  return [
    solution,
    { label: '', x, y: edge(-1), color: 4, style: 'none', unlisted: true },
    { label: '± 2 standard deviations', x, y: edge(1), color: 4, style: 'none', fillTo: 1 },
  ];
});
</script>

<template>
  <div class="column">
    <div v-if="inBlocks || report.columns > 1 || report.systems > 1" class="row wrap">
      <UiChoice v-if="inBlocks" v-model="view" label="View of the solution" :options="VIEWS" />
      <IndexField v-if="view === 'component'" v-model="component" label="Row" :count="report.size" />
      <IndexField v-if="report.columns > 1" v-model="column" label="Right-hand side" :count="report.columns" />
      <IndexField v-if="report.systems > 1" v-model="system" label="System" :count="report.systems" />
    </div>
    <FigureFrame class="grow" title="Solution">
      <StateMessage v-if="error" kind="error" title="The solution cannot be read" :detail="error" />
      <StateMessage
        v-else-if="unsolved"
        title="This system was not solved"
        :detail="`${listed ? 'The Systems table' : 'Under Files, systems.json'} says why.`"
      />
      <SolutionImage
        v-else-if="image.data.value"
        :field="image.data.value"
        :blocks="report.blocks"
        :size="report.size"
      />
      <LineChart v-else-if="line.data.value" :series :x-label="view === 'rows' ? 'Row' : 'Block'" y-label="x" />
    </FigureFrame>
  </div>
</template>

<script setup lang="ts">
import { computed, shallowRef, watch } from 'vue';
import type { GraphName, PartitionSource } from '../../main/api/partitions';
import type { PlannedModel } from '../../main/api/training';
import { sum } from '../../main/support/collections';
import FigureFrame from '../ui/FigureFrame.vue';
import StatList, { type Stat } from '../ui/StatList.vue';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import { api } from '../ui/api';
import { formatInteger } from '../ui/format';
import { useQuery } from '../ui/use-query';
import LoadTable from './LoadTable.vue';
import MethodTable from './MethodTable.vue';
import OwnerGlobe from './OwnerGlobe.vue';
import TrafficMatrix from './TrafficMatrix.vue';
import { GRAPHS, excess } from './labels';

const props = defineProps<{
  source: PartitionSource;
  /** The model whose memory is planned; by default the full-size one. */
  model?: PlannedModel;
  /** Each rank's peak bytes in a run. */
  measured?: number[];
  progress?: Stat[];
}>();

const show = shallowRef<GraphName>('mesh');
const focus = shallowRef<number>();

const built = useQuery(async (signal) => {
  const { source } = props;
  return { source, report: await api.partitions.build(source, { signal }) };
});
// The other questions wait for a source that is known to be good.
const shown = computed(() => (built.error.value ? undefined : built.data.value));
const report = computed(() => shown.value?.report);
watch(report, () => (focus.value = undefined), { flush: 'sync' });

const picture = useQuery((signal) => {
  const chosen = { show: show.value, focus: focus.value };
  return (
    shown.value &&
    api.partitions.picture({ ...shown.value.source, ...chosen }, { signal }).then((drawn) => ({ ...drawn, ...chosen }))
  );
});
const methods = useQuery((signal) => shown.value && api.partitions.compare(shown.value.source, { signal }));
const memory = useQuery((signal) => {
  const { model } = props;
  return shown.value && api.training.planMemory({ ...shown.value.source, model }, { signal });
});

function toneOf(imbalance: number): Stat['tone'] {
  return imbalance > 1.15 ? 'warning' : undefined;
}

const stats = computed((): Stat[] => {
  const { graphs, meshNodes, gridNodes } = report.value!;
  const { halo, cutEdges, edgesPerPart } = graphs[show.value];
  const hint = 'The busiest part over the mean. Every exchange waits for it.';
  return [
    ...(props.progress ?? []),
    { label: 'Mesh nodes', value: formatInteger(meshNodes) },
    { label: 'Grid nodes', value: formatInteger(gridNodes) },
    { label: 'Mesh imbalance', value: excess(graphs.mesh.imbalance), tone: toneOf(graphs.mesh.imbalance), hint },
    { label: 'Grid imbalance', value: excess(graphs.m2g.imbalance), tone: toneOf(graphs.m2g.imbalance), hint },
    {
      label: `${GRAPHS[show.value].label} halo`,
      value: `${formatInteger(halo)} rows`,
      hint: 'Rows that cross in one exchange',
    },
    { label: 'Edges cut', value: `${((100 * cutEdges) / Math.max(1, sum(edgesPerPart))).toFixed(1)}%` },
  ];
});
</script>

<template>
  <StateMessage v-if="built.error.value" kind="error" title="This partition cannot be made" :detail="built.error.value">
    <UiButton @click="built.reload">Try again</UiButton>
  </StateMessage>
  <StateMessage v-else-if="!report" kind="loading" title="Building the graphs" />
  <div v-else class="column grow padded scroll" :aria-busy="built.loading.value || picture.loading.value">
    <StatList :stats />
    <div :class="['board', { outdated: built.loading.value }]">
      <OwnerGlobe
        v-model:show="show"
        v-model:focus="focus"
        class="globe"
        :picture="picture.data.value"
        :error="picture.error.value"
      />
      <FigureFrame :title="`${GRAPHS[show].label} traffic`">
        <StateMessage
          v-if="report.parts === 1"
          title="One part exchanges nothing"
          detail="Train with several partitions or processes to see the traffic between them."
        />
        <TrafficMatrix v-else v-model:focus="focus" :traffic="report.graphs[show].traffic" />
      </FigureFrame>
      <LoadTable v-model:focus="focus" class="loads" :report :show :memory :measured />
      <MethodTable :report :outcomes="methods.data.value" />
    </div>
  </div>
</template>

<style scoped>
.board {
  display: grid;
  flex: 1;
  grid-template: minmax(200px, 1fr) minmax(100px, 0.6fr) 130px / minmax(0, 1fr) minmax(0, 1fr);
  gap: 8px 16px;
}

.globe,
.loads {
  grid-row: span 2;
}

.outdated {
  opacity: 0.6;
  transition: opacity 0.2s 0.2s;
}
</style>

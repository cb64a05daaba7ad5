<script setup lang="ts">
import { computed } from 'vue';
import type { PartitionSource } from '../../main/api/partitions';
import type { LossRecord, SetupRecord, TrainSummary } from '../../main/api/training';
import { isLive, stateOf } from '../runs/describe';
import { useRun } from '../runs/use-run';
import type { Stat } from '../ui/StatList.vue';
import StateMessage from '../ui/StateMessage.vue';
import { formatValue } from '../ui/line-chart';
import PartitionBoard from './PartitionBoard.vue';

const { runId } = defineProps<{ runId: string }>();

const { run, error, data } = useRun(() => runId);
const setups = data<SetupRecord>('setup');
const losses = data<LossRecord>('loss');
const setup = computed(() => setups.value.at(-1));
const dir = computed(() => run.value?.dir);

const source = computed((): PartitionSource | undefined => {
  if (!setup.value) return undefined;
  const { height, width, level, partitions: parts, method, partitionFile } = setup.value;
  if (partitionFile === undefined) return { grid: `${height}x${width}`, level, parts, method };
  const path = `${dir.value}/results/${partitionFile}`;
  return method ? { graph: path, parts, method } : { graph: path, owners: path };
});

/** Only when each rank held one partition of one replica are its bytes those of a part. */
const measured = computed(() => {
  const peaks = (run.value?.summary as Partial<TrainSummary> | undefined)?.peakBytes;
  return setup.value?.replicas === 1 && peaks?.length === setup.value.partitions ? peaks : undefined;
});

const progress = computed((): Stat[] => {
  const last = losses.value.at(-1);
  return [
    { label: stateOf(run.value!).label, value: `Step ${last?.step ?? 0} of ${setup.value!.steps}` },
    { label: 'Loss', value: last ? formatValue(last.loss) : '–' },
  ];
});
</script>

<template>
  <PartitionBoard v-if="source && setup" :source :hidden="setup.hidden" :layers="setup.layers" :measured :progress />
  <StateMessage v-else-if="error" kind="error" title="The run cannot be read" :detail="error" />
  <StateMessage v-else-if="!run || isLive(run)" kind="loading" title="Waiting for the run to build its graphs" />
  <StateMessage v-else title="The run ended before it built its graphs" :detail="run.reason" />
</template>

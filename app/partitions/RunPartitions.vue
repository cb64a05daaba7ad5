<script setup lang="ts">
import { computed } from 'vue';
import type { PartitionSource } from '../../main/api/partitions';
import type { LossRecord, MemoryRecord, PlannedModel, SetupRecord, TrainSummary } from '../../main/api/training';
import { stateOf } from '../runs/describe';
import { useRun } from '../runs/use-run';
import type { Stat } from '../ui/StatList.vue';
import StateMessage from '../ui/StateMessage.vue';
import { formatValue } from '../ui/format';
import PartitionBoard from './PartitionBoard.vue';

const { runId } = defineProps<{ runId: string }>();

const { run, absence, data } = useRun(() => runId);
const setups = data<SetupRecord>('setup');
const losses = data<LossRecord>('loss');
const memory = data<MemoryRecord>('memory');
const setup = computed(() => setups.value.at(-1));
const dir = computed(() => run.value?.dir);

const source = computed((): PartitionSource | undefined => {
  if (!setup.value) return undefined;
  const { height, width, level, partitions: parts, method, partitionFile } = setup.value;
  if (partitionFile === undefined) return { grid: `${height}x${width}`, level, parts, method };
  const path = `${dir.value}/results/${partitionFile}`;
  return method ? { graph: path, parts, method } : { graph: path, owners: path };
});

const model = computed((): PlannedModel | undefined => {
  if (!setup.value) return undefined;
  const { hidden, layers, device, precision, recompute, settings } = setup.value;
  // A fixed sample needs no solver, just as dummy data do not.
  const data = settings.sample === undefined ? [] : ['data.dummy_data=true'];
  return {
    hidden,
    layers,
    device,
    precision,
    overrides: [...settings.overrides, `model.recompute=${recompute}`, ...data],
  };
});

/** The ranks of the first replica. Partitions that share a process have no bytes of their own. */
const measured = computed(() => {
  const peaks = (run.value?.summary as Partial<TrainSummary> | undefined)?.peakBytes ?? memory.value.at(-1)?.peakBytes;
  const { partitions = 1, replicas = 1 } = setup.value ?? {};
  return peaks?.length === partitions * replicas ? peaks.slice(0, partitions) : undefined;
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
  <PartitionBoard v-if="source && setup" :source :model :measured :progress />
  <StateMessage v-else v-bind="absence('a partition')" />
</template>

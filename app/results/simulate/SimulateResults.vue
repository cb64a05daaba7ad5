<script setup lang="ts">
import { computed } from 'vue';
import type { FrameRecord, SimulationSetup } from '../../../main/api/simulations';
import { useRun } from '../../runs/use-run';
import StateMessage from '../../ui/StateMessage.vue';
import SimulationPlayer from './SimulationPlayer.vue';

const { runId } = defineProps<{ runId: string }>();

const { absence, data } = useRun(() => runId);
const setups = data<SimulationSetup>('simulation');
const records = data<FrameRecord>('frame');
// A resumed run reports again the frames since its checkpoint.
const frames = computed(() => [...new Map(records.value.map((frame) => [frame.index, frame])).values()]);
</script>

<template>
  <SimulationPlayer v-if="frames.length > 0" :key="runId" :run-id :setup="setups.at(-1)!" :frames />
  <StateMessage v-else v-bind="absence('a frame')" />
</template>

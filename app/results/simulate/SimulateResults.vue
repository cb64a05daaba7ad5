<script setup lang="ts">
import { computed } from 'vue';
import type { FrameRecord, SimulationSetup } from '../../../main/api/simulations';
import { useRun } from '../../runs/use-run';
import StateMessage from '../../ui/StateMessage.vue';
import SimulationPlayer from './SimulationPlayer.vue';

const { runId } = defineProps<{ runId: string }>();

const { run, error, data } = useRun(() => runId);
const setups = data<SimulationSetup>('simulation');
const records = data<FrameRecord>('frame');
// A resumed run reports again the frames since its checkpoint.
const frames = computed(() => [...new Map(records.value.map((frame) => [frame.index, frame])).values()]);
const active = computed(() => !run.value || run.value.state === 'pending' || run.value.state === 'running');
</script>

<template>
  <SimulationPlayer v-if="frames.length > 0" :key="runId" :run-id :setup="setups.at(-1)!" :frames />
  <StateMessage v-else-if="error" kind="error" title="The results cannot be read" :detail="error" />
  <StateMessage v-else-if="active" kind="loading" title="Waiting for the first frame" />
  <StateMessage v-else title="The run ended before its first frame" :detail="run?.reason ?? 'Its log says why.'" />
</template>

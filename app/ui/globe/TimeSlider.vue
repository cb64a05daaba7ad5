<script setup lang="ts">
import { Pause, Play } from '@lucide/vue';
import { useIntervalFn } from '@vueuse/core';
import { onDeactivated } from 'vue';
import UiButton from '../UiButton.vue';

const {
  count,
  busy,
  framesPerSecond = 10,
} = defineProps<{
  count: number;
  /** The time of the current frame, with its unit. */
  text: string;
  /** Playing waits while the current frame is on its way. */
  busy?: boolean;
  framesPerSecond?: number;
}>();
const index = defineModel<number>({ required: true });

function next(): void {
  if (!busy) index.value = (index.value + 1) % count;
}

const { isActive, pause, resume } = useIntervalFn(next, () => 1000 / framesPerSecond, { immediate: false });
onDeactivated(pause);
</script>

<template>
  <div class="row">
    <UiButton
      :icon="isActive ? Pause : Play"
      :label="isActive ? 'Pause' : 'Play'"
      :disabled="count < 2"
      @click="isActive ? pause() : resume()"
    />
    <input v-model.number="index" class="grow" type="range" aria-label="Time" :aria-valuetext="text" :max="count - 1" />
    <span class="time">{{ text }}</span>
  </div>
</template>

<style scoped>
.time {
  min-width: 130px;
  font-variant-numeric: tabular-nums;
}
</style>

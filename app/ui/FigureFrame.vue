<script setup lang="ts">
import { Download } from '@lucide/vue';
import { useTemplateRef } from 'vue';
import UiButton from './UiButton.vue';
import { exportPng, exportSvg } from './export';

const { title } = defineProps<{ title: string }>();
const body = useTemplateRef('body');

function save(): Promise<void> {
  const svg = body.value!.querySelector('canvas') ? undefined : body.value!.querySelector('svg');
  return svg ? exportSvg(title, svg) : exportPng(title, body.value!);
}
</script>

<template>
  <div class="figure column" role="group" :aria-label="title">
    <div class="row">
      <h2 class="ellipsis grow">{{ title }}</h2>
      <slot name="actions" />
      <UiButton variant="quiet" :icon="Download" :label="`Export ${title} as a picture`" @click="save" />
    </div>
    <div ref="body" class="body column grow"><slot /></div>
  </div>
</template>

<style scoped>
.figure {
  gap: 2px;
}
.body {
  position: relative;
  flex-basis: auto;
}
</style>

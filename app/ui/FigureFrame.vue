<script setup lang="ts">
import { Download } from '@lucide/vue';
import { useTemplateRef } from 'vue';
import UiButton from './UiButton.vue';
import { useCommands } from './commands';
import { exportPng, exportSvg } from './export-picture';
import { showNotice } from './toasts';

const { title } = defineProps<{ title: string }>();
const figure = useTemplateRef('figure');
const body = useTemplateRef('body');

async function save(): Promise<void> {
  const drawing = body.value!.querySelector<SVGSVGElement>('svg:not(.lucide)');
  if (body.value!.querySelector('canvas')) await exportPng(title, figure.value!);
  else if (drawing) await exportSvg(title, drawing, figure.value!);
  else showNotice('There is no picture to export yet.');
}

useCommands(() => [{ id: `picture.${title}`, title: `Export ${title} as a picture…`, run: save }]);
</script>

<template>
  <div ref="figure" class="figure column" role="group" :aria-label="title">
    <div class="head row wrap">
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
.head {
  flex: none;
  justify-content: flex-end;
  row-gap: 2px;
}
h2 {
  min-width: 60px;
}
.body {
  position: relative;
  flex-basis: auto;
}
</style>

<script setup lang="ts">
import { onBeforeUnmount, onMounted, useId, useTemplateRef } from 'vue';

const { width = 460 } = defineProps<{ title: string; width?: number }>();
const emit = defineEmits<{ close: []; submit: [] }>();

const id = useId();
const dialog = useTemplateRef('dialog');
onMounted(() => dialog.value?.showModal());
// Only a dialog that is closed, rather than just removed, gives the focus back.
onBeforeUnmount(() => dialog.value?.close());
</script>

<template>
  <dialog ref="dialog" class="floating" :style="{ width: `${width}px` }" :aria-labelledby="id" @close="emit('close')">
    <form class="column" @submit.prevent="emit('submit')">
      <h2 :id>{{ title }}</h2>
      <div class="body column scroll"><slot /></div>
      <div v-if="$slots.actions" class="actions row"><slot name="actions" /></div>
    </form>
  </dialog>
</template>

<style scoped>
dialog {
  margin-top: 10vh;
  padding: 0;
  color: inherit;
}
dialog::backdrop {
  background: #0005;
}
form {
  gap: 12px;
  max-height: 80vh;
  padding: 16px;
}
h2 {
  font-size: 14px;
  overflow-wrap: anywhere;
}
.body {
  gap: 10px;
}
.actions {
  justify-content: flex-end;
}
</style>

<script setup lang="ts">
import UiField from '../../ui/UiField.vue';

const { count } = defineProps<{ label: string; count: number }>();
/** From 0, and shown from 1. */
const index = defineModel<number>({ required: true });

function take({ target }: Event): void {
  const typed = (target as HTMLInputElement).valueAsNumber;
  if (Number.isInteger(typed) && typed >= 1 && typed <= count) index.value = typed - 1;
}
</script>

<template>
  <UiField :label inline><input type="number" min="1" :max="count" :value="index + 1" @input="take" /></UiField>
</template>

<style scoped>
input {
  width: 64px;
}
</style>

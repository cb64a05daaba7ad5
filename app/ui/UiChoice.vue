<script setup lang="ts" generic="Value extends string | number">
import { RadioGroupItem, RadioGroupRoot } from 'reka-ui';

defineProps<{ label: string; options: readonly { value: Value; label: string; hint?: string }[] }>();
const chosen = defineModel<Value>({ required: true });
</script>

<template>
  <RadioGroupRoot v-model="chosen" class="choice" :aria-label="label" orientation="horizontal">
    <RadioGroupItem
      v-for="option in options"
      :key="option.value"
      :value="option.value"
      :title="option.hint"
      class="option"
    >
      {{ option.label }}
    </RadioGroupItem>
  </RadioGroupRoot>
</template>

<style scoped>
.choice {
  display: inline-flex;
  flex: none;
  overflow: hidden;
  border: 1px solid var(--border);
  border-radius: var(--radius);
}
.choice :deep(.option) {
  height: 24px;
  padding: 0 10px;
  border: 0;
  background: var(--background);
  white-space: nowrap;
  cursor: pointer;
}
.choice :deep(.option:hover) {
  background: var(--hover);
}
.choice :deep(.option[data-state='checked']) {
  background: var(--selected);
  box-shadow: inset 0 -2px var(--accent);
}
</style>

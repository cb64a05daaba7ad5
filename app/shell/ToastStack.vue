<script setup lang="ts">
import { X } from '@lucide/vue';
import SeverityIcon from '../ui/SeverityIcon.vue';
import UiButton from '../ui/UiButton.vue';
import { dismiss, toasts } from '../ui/toasts';
</script>

<template>
  <div class="stack column">
    <div
      v-for="toast in toasts"
      :key="toast.message"
      class="toast floating row"
      :role="toast.tone === 'error' ? 'alert' : 'status'"
    >
      <SeverityIcon :severity="toast.tone" />
      <p class="grow">{{ toast.message }}</p>
      <UiButton v-if="toast.action" @click="toast.action.run()">{{ toast.action.label }}</UiButton>
      <UiButton variant="quiet" :icon="X" label="Dismiss" @click="dismiss(toast)" />
    </div>
  </div>
</template>

<style scoped>
.stack {
  position: fixed;
  right: 16px;
  bottom: 16px;
  z-index: 100;
  width: 440px;
}
.toast {
  padding: 8px 8px 8px 12px;
}
p {
  max-height: 30vh;
  overflow: auto;
  overflow-wrap: anywhere;
  white-space: pre-wrap;
}
</style>

<script setup lang="ts">
import type { Change, Finding } from '../../main/api/jobs';
import SeverityIcon from '../ui/SeverityIcon.vue';
import UiButton from '../ui/UiButton.vue';

defineProps<{ findings: Finding[] }>();
const emit = defineEmits<{ showLine: [line: number]; apply: [change: Change] }>();
</script>

<template>
  <ul class="findings scroll" aria-label="Findings" aria-live="polite">
    <li v-for="({ severity, message, line, remedies }, index) in findings" :key="index" class="row">
      <SeverityIcon :severity />
      <div class="grow row wrap">
        <span class="message">{{ message }}</span>
        <UiButton v-for="remedy in remedies" :key="remedy.label" @click="emit('apply', remedy)">
          {{ remedy.label }}
        </UiButton>
      </div>
      <UiButton variant="quiet" @click="emit('showLine', line)">Line {{ line }}</UiButton>
    </li>
  </ul>
</template>

<style scoped>
.findings {
  flex: none;
  max-height: 150px;
  margin: 0;
  padding: 0;
  list-style: none;
}

li {
  padding: 4px 12px;
  border-bottom: 1px solid var(--border);
  background: var(--surface);
}

.message {
  flex-basis: 100%;
  overflow-wrap: anywhere;
}
</style>

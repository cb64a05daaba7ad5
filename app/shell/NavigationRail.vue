<script setup lang="ts">
import { Command, Cpu } from '@lucide/vue';
import { runCommand } from '../ui/commands';
import { currentScreen, navigate } from '../ui/navigation';
import { SCREENS } from './screens';
</script>

<template>
  <nav class="rail" aria-label="Screens">
    <button
      v-for="({ id, title, icon }, i) in SCREENS"
      :key="id"
      :aria-current="id === currentScreen ? 'page' : undefined"
      :title="`${title} (Ctrl+${i + 1})`"
      @click="navigate(id)"
    >
      <component :is="icon" :size="20" :stroke-width="1.6" aria-hidden="true" />
      {{ title }}
    </button>
    <span class="grow" />
    <button title="This machine's devices and tools" @click="runCommand('doctor')">
      <Cpu :size="18" :stroke-width="1.6" aria-hidden="true" />
      Devices
    </button>
    <button title="All commands (Ctrl+Shift+P)" @click="runCommand('palette')">
      <Command :size="18" :stroke-width="1.6" aria-hidden="true" />
      Commands
    </button>
  </nav>
</template>

<style scoped>
.rail {
  display: flex;
  flex: 0 0 68px;
  flex-direction: column;
  border-right: 1px solid var(--border);
  background: var(--surface);
}
button {
  display: flex;
  flex-direction: column;
  align-items: center;
  gap: 3px;
  padding: 10px 0 8px;
  border: 0;
  background: none;
  color: var(--muted);
  font-size: 10px;
  cursor: pointer;
}
button:hover {
  color: var(--text);
}
button[aria-current] {
  box-shadow: inset 2px 0 var(--accent);
  color: var(--accent);
}
</style>

<script setup lang="ts">
import { useEventListener, watchOnce } from '@vueuse/core';
import { computed, shallowRef } from 'vue';
import { watchRuns } from '../runs/run-list';
import StateMessage from '../ui/StateMessage.vue';
import UiButton from '../ui/UiButton.vue';
import { api, bridge, desktop } from '../ui/api';
import { commandForKeys, runCommand, useCommands } from '../ui/commands';
import { currentScreen, navigate } from '../ui/navigation';
import { showNotice } from '../ui/toasts';
import { useQuery } from '../ui/use-query';
import { workspace } from '../ui/workspace';
import CommandPalette from './CommandPalette.vue';
import DevicesDialog from './DevicesDialog.vue';
import NavigationRail from './NavigationRail.vue';
import PromptDialog from './PromptDialog.vue';
import ToastStack from './ToastStack.vue';
import { SCREENS } from './screens';

/** Reading thousands of runs would hold up the first screen, which needs none. */
const FIRST_SCREEN_MS = 2000;

const { data: opened, error } = useQuery(async () => (workspace.value = await api.workspace.open()));
watchOnce(opened, () => setTimeout(watchRuns, FIRST_SCREEN_MS));
const screen = computed(() => SCREENS.find(({ id }) => id === currentScreen.value)!);
const paletteOpen = shallowRef(false);
const devicesOpen = shallowRef(false);

async function addExamples(): Promise<void> {
  await api.workspace.addExamples();
  showNotice('The examples were added to the workspace.');
  // Screens read their folders again when the window regains focus.
  window.dispatchEvent(new Event('focus'));
}

useCommands(
  ...SCREENS.map(({ id, title }, i) => ({
    id: `screen.${id}`,
    title: `Go to ${title}`,
    keys: `Ctrl+${i + 1}`,
    run: () => navigate(id),
  })),
  { id: 'palette', title: 'Show all commands', keys: 'Ctrl+Shift+P', run: () => (paletteOpen.value = true) },
  { id: 'doctor', title: 'Check devices and tools', run: () => (devicesOpen.value = true) },
  { id: 'workspace.open', title: 'Open a workspace…', keys: 'Ctrl+O', run: () => desktop.openWorkspace({}) },
  { id: 'workspace.examples', title: 'Add the examples to this workspace', run: addExamples },
  { id: 'workspace.reveal', title: 'Show the workspace folder', run: () => desktop.reveal(workspace.value) },
  ...(['system', 'light', 'dark'] as const).map((theme) => ({
    id: `theme.${theme}`,
    title: `Use the ${theme} theme`,
    run: () => desktop.setTheme({ theme }),
  })),
);

bridge.onCommand(runCommand);

useEventListener(
  'keydown',
  (event) => {
    const command = document.querySelector('dialog[open]') ? undefined : commandForKeys(event);
    if (!command) return;
    event.preventDefault();
    event.stopPropagation();
    command.run();
  },
  { capture: true },
);
</script>

<template>
  <div class="shell">
    <NavigationRail />
    <main class="column grow">
      <StateMessage v-if="error" kind="error" title="The workspace could not be opened" :detail="error">
        <UiButton variant="primary" @click="desktop.openWorkspace({})">Open another…</UiButton>
      </StateMessage>
      <KeepAlive v-else-if="opened">
        <component :is="screen.component" :key="screen.id" />
      </KeepAlive>
      <CommandPalette v-if="paletteOpen" @close="paletteOpen = false" />
      <DevicesDialog v-if="devicesOpen" @close="devicesOpen = false" />
      <PromptDialog />
      <ToastStack />
    </main>
  </div>
</template>

<style scoped>
.shell {
  display: flex;
  height: 100%;
}
</style>

<script setup lang="ts">
import { FolderOpen, Pause, Play, RotateCw, Square, Trash2, Workflow } from '@lucide/vue';
import { type Component, computed, reactive } from 'vue';
import type { Run } from '../../main/api/runs';
import UiBadge from '../ui/UiBadge.vue';
import UiButton from '../ui/UiButton.vue';
import { api, desktop } from '../ui/api';
import { useCommands } from '../ui/commands';
import { confirm } from '../ui/dialogs';
import { navigate } from '../ui/navigation';
import { isLive, stateOf } from './describe';

interface Action {
  label: string;
  title: string;
  icon: Component;
  iconOnly?: boolean;
  offered(run: Run): boolean;
  act(run: Run): Promise<unknown> | void;
}

const { run } = defineProps<{ run: Run }>();

async function cancel({ id, name, kind }: Run): Promise<void> {
  const detail = ['train', 'simulate'].includes(kind)
    ? 'It writes a checkpoint first, so it can be resumed.'
    : undefined;
  if (await confirm({ title: `Cancel ${name}?`, detail, action: 'Cancel the run', danger: true })) {
    await api.runs.cancel({ id });
  }
}

async function remove({ id, name, remote }: Run): Promise<void> {
  const detail = `Its logs, checkpoints and results are removed${remote ? `, here and on ${remote.host}` : ''}.`;
  if (!(await confirm({ title: `Delete ${name}?`, detail, action: 'Delete', danger: true }))) return;
  await api.runs.remove({ id }).catch(async (error: Error) => {
    if (!remote) throw error;
    const onlyHere = {
      title: `Leave its folder on ${remote.host}?`,
      detail: error.message,
      action: 'Delete only here',
    };
    if (await confirm({ ...onlyHere, danger: true })) await api.runs.remove({ id, keepRemote: true });
  });
}

const isQueued = ({ state, remote }: Run): boolean =>
  state === 'pending' && remote?.scheduler === 'slurm' && remote.jobId !== undefined;

const ACTIONS: Action[] = [
  {
    label: 'Barriers',
    title: "Show the run's plan and barriers",
    icon: Workflow,
    offered: ({ hasPlan }) => hasPlan,
    act: ({ id }) => navigate('barriers', id),
  },
  {
    label: 'Hold',
    title: 'Hold the run',
    icon: Pause,
    offered: (run) => isQueued(run) && !run.remote?.held,
    act: ({ id }) => api.runs.hold({ id }),
  },
  {
    label: 'Release',
    title: 'Release the run',
    icon: Play,
    offered: (run) => isQueued(run) && run.remote?.held === true,
    act: ({ id }) => api.runs.release({ id }),
  },
  { label: 'Cancel', title: 'Cancel the run', icon: Square, offered: isLive, act: cancel },
  {
    label: 'Resume',
    title: 'Resume the run',
    icon: Play,
    offered: ({ resumable, state }) => resumable || state === 'lost',
    act: ({ id }) => api.runs.resume({ id }),
  },
  {
    label: 'Run again',
    title: 'Run the same job again',
    icon: RotateCw,
    offered: (run) => !isLive(run),
    act: async ({ id }) => navigate('runs', (await api.runs.again({ id })).id),
  },
  {
    label: 'Folder',
    title: "Show the run's folder",
    icon: FolderOpen,
    iconOnly: true,
    offered: () => true,
    act: ({ dir }) => desktop.reveal({ path: dir }),
  },
  {
    label: 'Delete',
    title: 'Delete the run',
    icon: Trash2,
    iconOnly: true,
    offered: (run) => !isLive(run),
    act: remove,
  },
];

const busy = reactive(new Set<string>());
const state = computed(() => stateOf(run));
const keyOf = (action: Action): string => `${run.id} ${action.label}`;

async function perform(action: Action): Promise<void> {
  const key = keyOf(action);
  busy.add(key);
  try {
    await action.act(run);
  } finally {
    busy.delete(key);
  }
}

useCommands(
  ...ACTIONS.map((action) => ({
    id: `run.${action.label}`,
    title: action.title,
    enabled: () => action.offered(run) && !busy.has(keyOf(action)),
    run: () => perform(action),
  })),
);
</script>

<template>
  <h2 class="ellipsis name" :title="run.name">{{ run.name }}</h2>
  <UiBadge :tone="state.tone" role="status" aria-label="State of the run">{{ state.label }}</UiBadge>
  <span class="grow" />
  <template v-for="action in ACTIONS.filter(({ offered }) => offered(run))" :key="action.label">
    <UiButton
      v-if="action.iconOnly"
      variant="quiet"
      :icon="action.icon"
      :label="action.title"
      :disabled="busy.has(keyOf(action))"
      @click="perform(action)"
    />
    <UiButton v-else :icon="action.icon" :disabled="busy.has(keyOf(action))" @click="perform(action)">
      {{ action.label }}
    </UiButton>
  </template>
</template>

<style scoped>
/* A long name gives way, so that the buttons stay on its line. */
.name {
  flex: 100 1 0;
  min-width: 40px;
  max-width: max-content;
}
</style>

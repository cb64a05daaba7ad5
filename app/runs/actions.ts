import { FolderOpen, Globe, Pause, Play, RotateCw, Square, Trash2, Workflow } from '@lucide/vue';
import type { Component } from 'vue';
import type { Run } from '../../main/api/runs';
import { api, desktop } from '../ui/api';
import { confirm } from '../ui/dialogs';
import { navigate } from '../ui/navigation';
import { isLive, isPartitioned } from './describe';

export interface Action {
  label: string;
  title: string;
  icon: Component;
  iconOnly?: boolean;
  offered(run: Run): boolean;
  act(run: Run): Promise<unknown> | void;
}

async function cancel({ id, name, kind, sweep }: Run): Promise<void> {
  const detail = ['train', 'simulate'].includes(sweep?.kind ?? kind)
    ? 'It writes a checkpoint first, so it can be resumed.'
    : undefined;
  const buttons = { action: 'Cancel the run', refusal: 'Let it run', danger: true };
  if (await confirm({ title: `Cancel ${name}?`, detail, ...buttons })) await api.runs.cancel({ id });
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

/** The other screens that show a run, or a point of a sweep. */
export const VIEWS: Action[] = [
  {
    label: 'Partitions',
    title: "Show the run's partitions",
    icon: Globe,
    offered: (run) => run.hasPlan && isPartitioned(run),
    act: ({ id }) => navigate('partitions', id),
  },
  {
    label: 'Barriers',
    title: "Show the run's plan and barriers",
    icon: Workflow,
    offered: ({ hasPlan }) => hasPlan,
    act: ({ id }) => navigate('barriers', id),
  },
];

export const ACTIONS: Action[] = [
  ...VIEWS,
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

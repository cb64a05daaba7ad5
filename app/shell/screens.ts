import { Activity, Boxes, Globe, Server, Workflow } from '@lucide/vue';
import { defineAsyncComponent, type Component } from 'vue';
import type { ScreenId } from '../ui/navigation';

export interface Screen {
  id: ScreenId;
  title: string;
  icon: Component;
  component: Component;
}

const modules = import.meta.glob<Component>('../*/*Screen.vue', { import: 'default' });

function screen(id: ScreenId, title: string, icon: Component): Screen {
  return {
    id,
    title,
    icon,
    component: defineAsyncComponent(async () => modules[`../${id}/${title}Screen.vue`]?.() ?? { render: () => null }),
  };
}

export const SCREENS = [
  screen('clusters', 'Clusters', Server),
  screen('jobs', 'Jobs', Boxes),
  screen('runs', 'Runs', Activity),
  screen('partitions', 'Partitions', Globe),
  screen('barriers', 'Barriers', Workflow),
];

import { Activity, Boxes, Globe, Server, Workflow } from '@lucide/vue';
import { defineAsyncComponent, type Component } from 'vue';
import type { ScreenId } from '../ui/navigation';

export interface Screen {
  id: ScreenId;
  title: string;
  icon: Component;
  component: Component;
}

function screen(id: ScreenId, title: string, icon: Component, load: () => Promise<Component>): Screen {
  return { id, title, icon, component: defineAsyncComponent(load) };
}

export const SCREENS = [
  screen('clusters', 'Clusters', Server, () => import('../clusters/ClustersScreen.vue')),
  screen('jobs', 'Jobs', Boxes, () => import('../jobs/JobsScreen.vue')),
  screen('runs', 'Runs', Activity, () => import('../runs/RunsScreen.vue')),
  screen('partitions', 'Partitions', Globe, () => import('../partitions/PartitionsScreen.vue')),
  screen('barriers', 'Barriers', Workflow, () => import('../barriers/BarriersScreen.vue')),
];

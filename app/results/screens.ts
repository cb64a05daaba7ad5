import { type Component, defineAsyncComponent } from 'vue';
import type { Run } from '../../main/api/runs';

/** Each takes a `runId`. */
export const RESULTS: Partial<Record<Run['kind'], Component>> = {
  simulate: defineAsyncComponent(() => import('./simulate/SimulateResults.vue')),
  solve: defineAsyncComponent(() => import('./solve/SolveResults.vue')),
  train: defineAsyncComponent(() => import('./train/TrainResults.vue')),
};

import { reactive, shallowRef, toRef, type Ref } from 'vue';

export type ScreenId = 'clusters' | 'jobs' | 'runs' | 'partitions' | 'barriers';

export const currentScreen = shallowRef<ScreenId>('jobs');

const selections = reactive<Partial<Record<ScreenId, string>>>({});

/** What a screen has open: a cluster's name, a job's name, or a run's id on Runs, Partitions and Barriers. */
export function useSelection(screen: ScreenId): Ref<string | undefined> {
  return toRef(selections, screen);
}

export function navigate(screen: ScreenId, selection?: string): void {
  if (selection !== undefined) selections[screen] = selection;
  currentScreen.value = screen;
}

import { onScopeDispose, shallowReactive, watchEffect } from 'vue';
import { desktop } from './api';

const sources = shallowReactive(new Set<() => string[]>());

watchEffect(() => void desktop.setUnsaved({ names: [...sources].flatMap((names) => names()) }));

/** The user is asked before the window closes or the workspace changes while `names` returns any. */
export function useUnsaved(names: () => string[]): void {
  sources.add(names);
  onScopeDispose(() => sources.delete(names));
}

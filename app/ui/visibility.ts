// Screens stay alive while they are hidden.
import { useEventListener, useIntervalFn } from '@vueuse/core';
import { onActivated, onDeactivated } from 'vue';

/** For what other programs may change meanwhile: runs when the screen is shown, or the window regains focus. */
export function onReturn(reread: () => unknown): void {
  onActivated(reread);
  useEventListener('focus', reread);
}

/** Runs at intervals while the screen is shown. */
export function usePolling(poll: () => unknown, milliseconds: number): void {
  const { pause, resume } = useIntervalFn(poll, milliseconds);
  onActivated(resume);
  onDeactivated(pause);
}

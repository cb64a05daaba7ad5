import { shallowRef } from 'vue';
import type { Run } from '../../main/api/runs';
import { api, desktop } from '../ui/api';
import { currentScreen, navigate, useSelection } from '../ui/navigation';
import { showNotice } from '../ui/toasts';
import { STATES, isLive } from './describe';

/** The workspace's runs, newest first; undefined until they have been read. */
export const runs = shallowRef<Run[]>();
export const runsError = shallowRef<string>();

/** A run this short ends while the user is still looking. */
const WORTH_TELLING_MS = 3000;

let watching = false;

/** The runs, with the point that `selection` may name as `RUN/INDEX` after its sweep. */
export function runsWithPoint(selection = ''): Run[] {
  return (runs.value ?? []).flatMap((run) =>
    run.sweep && selection.startsWith(`${run.id}/`)
      ? [run, { ...run, id: selection, kind: run.sweep.kind, hasPlan: true }]
      : run,
  );
}

function announce(ended: Run[]): void {
  if (ended.length === 0) return;
  const [{ id, name, state, reason }] = ended;
  const title =
    ended.length === 1 ? `${name}: ${STATES[state].label.toLowerCase()}` : `${ended.length} runs have ended`;
  const inView = ended.length === 1 && currentScreen.value === 'runs' && useSelection('runs').value === id;
  if (!inView) showNotice(title, { label: 'Show', run: () => navigate('runs', id) });
  void desktop.notify({ title, body: ended.length === 1 ? (reason ?? '') : '' });
}

function take(list: Run[]): void {
  const wasLive = new Set(runs.value?.filter(isLive).map(({ id }) => id));
  const isNews = (run: Run): boolean => !run.cancelRequested && Date.now() - run.createdAt > WORTH_TELLING_MS;
  announce(list.filter((run) => wasLive.has(run.id) && !isLive(run) && isNews(run)));
  [runs.value, runsError.value] = [list, undefined];
}

/** Follows every run from now on, whichever screen is shown, and tells the user when one ends. */
export function watchRuns(): void {
  if (watching) return;
  watching = true;
  api.runs.watch({}, { onEvent: take }).catch((error: Error) => {
    [watching, runsError.value] = [false, error.message];
  });
}

import {
  type ComputedRef,
  type EffectScope,
  type Ref,
  computed,
  effectScope,
  onScopeDispose,
  reactive,
  ref,
  shallowRef,
  watch,
} from 'vue';
import type { Run, RunUpdate } from '../../main/api/runs';
import { api } from '../ui/api';
import { isLive } from './describe';
import { runs, watchRuns } from './run-list';

export interface Absence {
  kind: 'empty' | 'loading' | 'error';
  title: string;
  detail?: string;
}

export interface FollowedRun {
  id: ComputedRef<string>;
  run: Ref<Run | undefined>;
  /** Whether more may come. */
  active: ComputedRef<boolean>;
  /** What to show in place of something, such as "a solution", that the run has not reported. */
  absence: (awaited: string) => Absence;
  /** What the workload emitted under this name, in order. */
  data: <T>(name: string) => ComputedRef<T[]>;
  /** Zero until `results/NAME` is there, and higher each time it is written. */
  resultVersion: (name: string) => ComputedRef<number>;
}

/** Follows the events of a run or of a sweep's point, local or remote, for as long as the calling scope lives. */
export function useRun(getId: () => string): FollowedRun {
  const id = computed(getId);
  const run = shallowRef<Run>();
  const error = ref<string>();
  // The records are many, so only their counts are reactive.
  const records = new Map<string, unknown[]>();
  const counts = reactive(new Map<string, number>());
  const versions = reactive(new Map<string, number>());
  const restarts = ref(0);
  watchRuns();

  function take(update: RunUpdate): void {
    run.value = update.run;
    for (const event of update.events) {
      if (event.type === 'result') versions.set(event.name, (versions.get(event.name) ?? 0) + 1);
      if (event.type !== 'data') continue;
      const list = records.get(event.name) ?? [];
      records.set(event.name, list);
      counts.set(event.name, list.push(event.data));
    }
  }

  watch(
    [id, restarts],
    ([id], _, onCleanup) => {
      const controller = new AbortController();
      const { signal } = controller;
      onCleanup(() => controller.abort());
      [run.value, error.value] = [undefined, undefined];
      for (const map of [records, counts, versions]) map.clear();
      api.runs.follow({ id }, { signal, onEvent: (update) => signal.aborted || take(update) }).catch((cause: Error) => {
        if (!signal.aborted) error.value = cause.message;
      });
    },
    { immediate: true },
  );

  // Following ends with the run, or with an error, and begins again when the run is resumed or reached.
  watch(runs, (list) => {
    const listed = list?.find((candidate) => candidate.id === id.value.split('/')[0]);
    if (!listed || !run.value) return;
    const recovered = error.value !== undefined && !listed.notice && listed.state !== run.value.state;
    if (listed.attempt > run.value.attempt || recovered) restarts.value++;
  });

  const active = computed(() => !run.value || isLive(run.value));
  function absence(awaited: string): Absence {
    if (error.value) return { kind: 'error', title: 'The run cannot be read', detail: error.value };
    if (active.value) return { kind: 'loading', title: `Waiting for ${awaited}` };
    return {
      kind: 'empty',
      title: `The run ended without ${awaited}`,
      detail: run.value?.reason ?? 'Its log says why.',
    };
  }

  return {
    id,
    run,
    active,
    absence,
    data: <T>(name: string) => computed(() => (counts.get(name) ? [...(records.get(name) as T[])] : [])),
    resultVersion: (name) => computed(() => versions.get(name) ?? 0),
  };
}

/** Follows a changing set of runs, as for an overlay. */
export function useRuns(getIds: () => string[]): ComputedRef<FollowedRun[]> {
  const scopes = new Map<string, { scope: EffectScope; followed: FollowedRun }>();
  const all = shallowRef<FollowedRun[]>([]);

  function keep(ids: string[]): void {
    for (const [id, { scope }] of scopes) {
      if (ids.includes(id)) continue;
      scope.stop();
      scopes.delete(id);
    }
    all.value = ids.map((id) => {
      const scope = scopes.get(id)?.scope ?? effectScope(true);
      const followed = scopes.get(id)?.followed ?? (scope.run(() => useRun(() => id)) as FollowedRun);
      scopes.set(id, { scope, followed });
      return followed;
    });
  }

  watch(getIds, keep, { immediate: true });
  onScopeDispose(() => keep([]));
  return computed(() => all.value);
}

import { shallowRef, watchEffect, type ShallowRef } from 'vue';

export interface Query<T> {
  /** The latest result. It stays while the next one loads, and after a failure. */
  data: ShallowRef<T | undefined>;
  error: ShallowRef<string | undefined>;
  loading: ShallowRef<boolean>;
  reload(): void;
}

/**
 * Runs `load` again whenever something that it read before its first `await` changes, and aborts the outdated call.
 * Return undefined when there is nothing to load.
 */
export function useQuery<T>(load: (signal: AbortSignal) => Promise<T> | undefined): Query<T> {
  const data = shallowRef<T>();
  const error = shallowRef<string>();
  const loading = shallowRef(false);
  const attempt = shallowRef(0);

  watchEffect(async (onCleanup) => {
    void attempt.value;
    const controller = new AbortController();
    onCleanup(() => controller.abort());
    loading.value = true;
    try {
      const result = await load(controller.signal);
      if (controller.signal.aborted) return;
      data.value = result;
      error.value = undefined;
    } catch (failure) {
      if (controller.signal.aborted) return;
      error.value = (failure as Error).message;
    }
    loading.value = false;
  });

  return { data, error, loading, reload: () => void attempt.value++ };
}

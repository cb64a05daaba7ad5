import { type ShallowRef, shallowRef } from 'vue';

export interface Attempt {
  isBusy: ShallowRef<boolean>;
  error: ShallowRef<string | undefined>;
  attempt(): Promise<void>;
}

/** For a dialog's action, whose failure is shown in the dialog so that the user can try again. */
export function useAttempt(action: () => Promise<void>): Attempt {
  const isBusy = shallowRef(false);
  const error = shallowRef<string>();
  async function attempt(): Promise<void> {
    [isBusy.value, error.value] = [true, undefined];
    await action().catch((failure: Error) => (error.value = failure.message));
    isBusy.value = false;
  }
  return { isBusy, error, attempt };
}

import { shallowRef } from 'vue';

export interface Toast {
  message: string;
  tone: 'info' | 'error';
  action?: { label: string; run(): void };
}

const MAX_SHOWN = 4;
const INFO_MILLISECONDS = 5000;

export const toasts = shallowRef<Toast[]>([]);

export function dismiss(toast: Toast): void {
  toasts.value = toasts.value.filter((other) => other !== toast);
}

function show(toast: Toast): void {
  toasts.value = [...toasts.value.filter(({ message }) => message !== toast.message), toast].slice(-MAX_SHOWN);
}

export function showNotice(message: string, action?: Toast['action']): void {
  const toast: Toast = { message, tone: 'info', action };
  show(toast);
  setTimeout(() => dismiss(toast), INFO_MILLISECONDS);
}

/** Stays until dismissed. A call that was aborted is no error. */
export function showError(error: unknown): void {
  if (error instanceof Error && error.name === 'AbortError') return;
  console.error(error);
  show({ message: error instanceof Error ? error.message : String(error), tone: 'error' });
}

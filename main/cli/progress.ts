import { SingleBar } from 'cli-progress';

export interface ProgressBar {
  update(done: number, total: number, label: string): void;
  /** Erases the bar. A later update draws it again. */
  stop(): void;
}

/** Drawn on standard error, and only on a terminal. */
export function progressBar(): ProgressBar {
  const bar = new SingleBar({
    format: '{bar} {percentage}%  {label}',
    barCompleteChar: '█',
    barIncompleteChar: '░',
    barsize: 24,
    clearOnComplete: true,
    linewrap: true,
  });
  return {
    update(done, total, label) {
      if (!bar.isActive) bar.start(total, done, { label });
      bar.setTotal(total);
      bar.update(done, { label });
    },
    stop: () => bar.stop(),
  };
}

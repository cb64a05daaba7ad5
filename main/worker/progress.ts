import type { Progress } from '../runs/record';

/** Thins out reports of progress, the more the longer a phase lasts, and adds the time that is left. */
export class ProgressMeter {
  private phase?: { label?: string; done: number; time: number };
  private reportedAt = -Infinity;
  private withheld?: Progress;

  constructor(private readonly report: (progress: Progress) => void) {}

  update(done: number, total: number, label: string | undefined, now: number): void {
    const isNew = this.phase === undefined || this.phase.label !== label || done < this.phase.done;
    const phase = isNew || !this.phase ? { label, done, time: now } : this.phase;
    this.phase = phase;
    const elapsed = now - phase.time;
    const secondsLeft = done > phase.done ? ((total - done) * elapsed) / (done - phase.done) / 1000 : undefined;
    this.withheld = { done, total, label, secondsLeft: secondsLeft && Math.round(secondsLeft) };
    if (!isNew && now - this.reportedAt < Math.min(2000, 100 + elapsed / 100)) return;
    this.reportedAt = now;
    this.flush();
  }

  flush(): void {
    if (this.withheld) this.report(this.withheld);
    this.withheld = undefined;
  }
}

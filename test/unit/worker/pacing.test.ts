import { expect, test } from 'vitest';
import type { Progress } from '../../../main/runs/record';
import { ProgressMeter } from '../../../main/worker/progress';
import { stoppingTime } from '../../../main/worker/stop';

test('an hour of quick steps gives few reports, the last step among them, with the time left', () => {
  const reports: Progress[] = [];
  const meter = new ProgressMeter((progress) => reports.push(progress));
  for (let step = 0; step <= 360_000; step++) meter.update(step, 360_000, 'Training', step * 10);
  meter.flush();
  expect(reports.length).toBeLessThan(2500);
  expect(reports.at(-1)?.done).toBe(360_000);
  expect(reports[100].secondsLeft).toBe(Math.round((360_000 - reports[100].done) / 100));
});

test('the time kept for a checkpoint grows with the limit', () => {
  const margins = [4, 60, 600, 86_400].map((seconds) => seconds - stoppingTime(0, seconds * 1000) / 1000);
  expect(margins).toEqual([2, 10, 60, 300]);
});

import { z } from 'zod';
import { runFolder } from '../runs/folder';
import { type PointRun, listPoints } from '../runs/points';
import { viewRun } from '../runs/view';
import { operation } from './operation';
import type { TrainSummary } from './training';

export type { PointRun } from '../runs/points';

/** A summary's own numbers, and the last of a training's losses. */
function figuresOf(summary: object): Record<string, unknown> {
  const { losses, epochs } = summary as Partial<TrainSummary>;
  const all = { ...summary, loss: losses?.at(-1), validationLoss: epochs?.at(-1)?.validation?.loss };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => typeof value === 'number'));
}

/** The points of a swept workload. The operations that read a run's events and results take their ids too. */
export const points = operation(z.object({ id: z.string() }), async ({ id }, { workspace }): Promise<PointRun[]> =>
  listPoints(await viewRun(runFolder(workspace, id)), figuresOf),
);

import { z } from 'zod';
import type { SolverBenchmark } from '../workloads/solver/benchmark';
import type { HierarchyOutline, SolveReport } from '../workloads/solver/report';
import type { Field, Series } from '../workloads/solver/series';
import { hierarchySetting, settings } from '../workloads/solver/settings';
import { operation } from './operation';

export type { HierarchyOutline, LevelOutline, SolveReport, SolveSummary, Sparsity } from '../workloads/solver/report';
export type { Field, Series } from '../workloads/solver/series';

const count = z
  .int()
  .min(1)
  .max(2 ** 31 - 2);
const index = z.int().nonnegative();
const { partitions, device, precision, threads } = settings.shape;
const shape = { blocks: count, blockSize: count, systems: count.default(1) };
const selection = z.object({ id: z.string(), system: index, column: index, component: index.optional() });

/** Times the factor and the solve of a generated system, with its blocks already on the device. */
export const bench = operation(
  z.object({
    ...shape,
    columns: count.default(1),
    hierarchy: hierarchySetting.optional(),
    partitions,
    device,
    precision,
    threads,
  }),
  async (input): Promise<SolverBenchmark> => {
    const [{ openDevice }, { benchmarkSolver }, { SOLVER_DEVICES }] = await Promise.all([
      import('../compute/devices'),
      import('../workloads/solver/benchmark'),
      import('../workloads/solver/cost'),
    ]);
    const opened = await openDevice(input.device, { ...input, kinds: SOLVER_DEVICES });
    try {
      return benchmarkSolver(opened, { ...input, size: input.blockSize }, input);
    } finally {
      opened.close();
    }
  },
);

/** The hierarchy that a system would get on this machine's CPU or on an H100, with nothing allocated. */
export const hierarchy = operation(
  z.object({ ...shape, hierarchy: hierarchySetting, partitions, device: z.enum(['cpu', 'h100']) }),
  async (input): Promise<HierarchyOutline> => (await import('./solver/preview')).previewHierarchy(input),
);

/** What a finished solve stored for the screens. */
export const report = operation(z.object({ id: z.string() }), async ({ id }, { workspace }): Promise<SolveReport> =>
  (await import('./solver/results')).readReport(workspace, id),
);

/** One solution as a line, with its standard deviations if marginals were computed. */
export const series = operation(selection, async ({ id, ...chosen }, { workspace }): Promise<Series> =>
  (await import('./solver/results')).readSeries(workspace, id, chosen),
);

/** One solution as a picture of blocks by their rows. */
export const field = operation(selection, async ({ id, ...chosen }, { workspace }): Promise<Field> =>
  (await import('./solver/results')).readField(workspace, id, chosen),
);

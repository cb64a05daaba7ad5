import { encodeArray } from '../../formats/array-writer';
import type { DenseArray } from '../../formats/arrays';
import { encodeNpy } from '../../formats/npy';
import type { WorkloadContext } from '../workload';
import type { Problem } from './problem';
import { REPORT_FORMAT, RESULT_FILES, type SolveReport, sparsityOf } from './report';
import type { SystemOutcome } from './solve';

export async function saveSolution(
  context: WorkloadContext,
  problem: Problem,
  values: Float64Array,
  out?: string,
): Promise<void> {
  const solution: DenseArray = { shape: problem.rhs.shape, values };
  await context.saveResult(RESULT_FILES.solution, encodeNpy(solution));
  if (out) await context.saveResult(out, encodeArray(out, 'solution', solution, problem.columns));
}

/** `values` is (system, N, n, n). The rows that pad the last block are zero in the file. */
export async function saveMarginals(
  context: WorkloadContext,
  problem: Problem,
  values: Float64Array,
  out: string,
): Promise<void> {
  const { systems, blocks, size, order } = problem.matrix;
  for (let row = order; row < blocks * size; row++) values[row * size + (row % size)] = 0;
  const shape = [...(problem.batched ? [systems] : []), blocks, size, size];
  await context.saveResult(out, encodeArray(out, 'marginals', { shape, values }, size));
  const deviations = new Float64Array(systems * order).map((_, row) => Math.sqrt(values[row * size + (row % size)]));
  await context.saveResult(RESULT_FILES.deviations, encodeNpy({ shape: [systems, order], values: deviations }));
}

export async function saveReport(
  context: WorkloadContext,
  problem: Problem,
  outcomes: SystemOutcome[],
  work: Pick<SolveReport, 'hasDeviations' | 'hierarchy' | 'times'>,
): Promise<void> {
  const format = REPORT_FORMAT;
  if (problem.batched) await context.saveResult(RESULT_FILES.systems, JSON.stringify({ format, systems: outcomes }));
  const { matrix, columns, position } = problem;
  const { systems, blocks, size, order } = matrix;
  const shape = { systems, blocks, size, order, columns, reordered: position !== undefined };
  const report: SolveReport = { format, ...shape, ...work, sparsity: sparsityOf(matrix) };
  await context.saveResult(RESULT_FILES.report, JSON.stringify(report));
}

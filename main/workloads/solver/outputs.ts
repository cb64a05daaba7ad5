import { encodeArray } from '../../formats/array-writer';
import type { DenseArray } from '../../formats/arrays';
import { encodeNpy } from '../../formats/npy';
import type { WorkloadContext } from '../workload';
import type { Problem } from './problem';
import { RESULT_FILES } from './report';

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

import { type ArrayStream, encodeArray } from '../../formats/array-writer';
import type { WorkloadContext } from '../workload';
import { gathered } from './gathering';
import { rangesOf } from './matrix';
import type { Problem } from './problem';
import type { Ranks } from './ranks';
import { REPORT_FORMAT, RESULT_FILES, type SolveReport, sparsityOf } from './report';
import type { SystemOutcome } from './solve';

const OUTCOMES_AT_ONCE = 4096;

/** Rank 0 writes, and the others hand it their rows as it comes to them. */
async function save(
  context: WorkloadContext,
  ranks: Ranks,
  path: string,
  name: string,
  array: ArrayStream,
): Promise<void> {
  const chunks = encodeArray(path, name, array);
  if (ranks.rank === 0) return context.saveResult(path, chunks);
  for await (const chunk of chunks) void chunk;
}

export async function saveSolution(
  context: WorkloadContext,
  ranks: Ranks,
  { matrix, columns, rhs }: Problem,
  values: Float64Array,
  out?: string,
): Promise<void> {
  const solution = gathered({ ...matrix, columns, values }, ranks, rhs.shape);
  await save(context, ranks, RESULT_FILES.solution, 'solution', solution);
  if (out) await save(context, ranks, out, 'solution', solution);
}

/** `values` is (system, block, n, n). The rows that pad the last block are zero in the file. */
export async function saveMarginals(
  context: WorkloadContext,
  ranks: Ranks,
  { matrix, batched }: Problem,
  values: Float64Array,
  out: string,
): Promise<void> {
  const { systems, blocks, size, order, share } = matrix;
  for (let row = order; row < share.end * size; row++) values[(row - share.start * size) * size + (row % size)] = 0;
  const shape = [...(batched ? [systems] : []), blocks, size, size];
  const marginals = gathered({ ...matrix, order: blocks * size, columns: size, values }, ranks, shape);
  await save(context, ranks, out, 'marginals', marginals);
  const roots = new Float64Array(values.length / size);
  for (let row = 0; row < roots.length; row++) roots[row] = Math.sqrt(values[row * size + (row % size)]);
  const deviations = gathered({ ...matrix, columns: 1, values: roots }, ranks, [systems, order]);
  await save(context, ranks, RESULT_FILES.deviations, 'deviations', deviations);
}

/** In parts, since the outcomes of millions of systems would not fit one string. */
function* systemsJson(outcomes: SystemOutcome[]): Generator<Uint8Array> {
  yield Buffer.from(`{"format":${REPORT_FORMAT},"systems":[`);
  for (const { start, end } of rangesOf(outcomes.length, OUTCOMES_AT_ONCE)) {
    yield Buffer.from(`${start > 0 ? ',' : ''}${JSON.stringify(outcomes.slice(start, end)).slice(1, -1)}`);
  }
  yield Buffer.from(']}');
}

export async function saveReport(
  context: WorkloadContext,
  ranks: Ranks,
  problem: Problem,
  outcomes: SystemOutcome[],
  work: Pick<SolveReport, 'hasDeviations' | 'hierarchy' | 'times'>,
): Promise<void> {
  const { matrix, columns, position } = problem;
  const sparsity = sparsityOf(matrix, ranks);
  if (ranks.rank > 0) return;
  if (problem.batched) await context.saveResult(RESULT_FILES.systems, systemsJson(outcomes));
  const { systems, blocks, size, order } = matrix;
  const shape = { systems, blocks, size, order, columns, reordered: position !== undefined };
  const report: SolveReport = { format: REPORT_FORMAT, ...shape, ...work, sparsity };
  await context.saveResult(RESULT_FILES.report, JSON.stringify(report));
}

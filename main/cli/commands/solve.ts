import { join } from 'node:path';
import type { SolveSummary } from '../../api/solver';
import { UserError } from '../../support/errors';
import { formatBytes, formatCount, formatDuration } from '../../support/units';
import { defineCommand, wholeNumber } from '../command';
import { addRunOptions, runWorkload } from '../run-workload';
import { session } from '../session';
import { HIERARCHY, PARTITIONS, solverDevice } from '../solver-options';
import { table } from '../table';

function describe(summary: SolveSummary, solution: string): string {
  const { solved, failed, blocks, blockSize, reordered, readMs, factorMs, solveMs } = summary;
  const [read, factor, solve] = [readMs, factorMs, solveMs].map(formatDuration);
  return table(undefined, [
    ...(solved + failed > 1 ? [['Systems', `${solved} of ${solved + failed} solved`]] : []),
    ['Blocks', `${formatCount(blocks, 'block')} of size ${blockSize}${reordered ? ', after reordering' : ''}`],
    ['Device', `${summary.device}, ${summary.precision}, ${formatBytes(summary.peakBytes)}`],
    ['Backward error', summary.backwardError.toExponential(1)],
    ['Condition', `about ${summary.conditionEstimate.toExponential(1)}`],
    ['Log-determinant', String(summary.logDeterminant)],
    ['Time', `read ${read}, factor ${factor}, solve ${solve}`],
    ['Solution', solution],
  ]);
}

export default defineCommand('solve', 'Solve a symmetric positive definite, block-tridiagonal system', (command) =>
  addRunOptions(
    command
      .argument('<matrix>', '.mtx, .mtx.gz, .npy, or a .npz or .safetensors file with diagonal, lower and rhs')
      .option('--rhs <file>', "right-hand sides, one to a column (default: the matrix file's rhs, or all ones)")
      .option('--lower <file>', 'the blocks below the diagonal, when the matrix file has only the diagonal ones')
      .option('--out <file>', 'the solution: .mtx, .mtx.gz, .npy, .npz, .safetensors or .csv')
      .option('--marginals <file>', 'the diagonal blocks of the inverse, in the same formats')
      .option('--block-size <n>', 'rows in a block (default: the fewest that fit)', wholeNumber(1))
      .option('--no-reorder', 'do not try reverse Cuthill-McKee')
      .option(...HIERARCHY)
      .option(...PARTITIONS),
  ).action(async (matrix, options) => {
    const current = session(command);
    const { rhs, lower, out, marginals, blockSize, reorder, hierarchy, partitions } = options;
    const files = { matrix, rhs, lower, out, marginals };
    const settings = {
      kind: 'solve',
      ...files,
      blockSize,
      reorder,
      hierarchy,
      partitions,
      ...solverDevice(current.options),
    };
    const summary = await runWorkload<SolveSummary>(current, settings, options);
    if (!summary) return;
    current.report(summary, () => describe(summary, out ?? join(summary.dir, 'results', 'solver', 'solution.npy')));
    if (summary.failed > 0) {
      const systems = formatCount(summary.failed, 'system');
      throw new UserError(`${systems} failed, and NaN stands for each one's solution. ${summary.firstFailure}`);
    }
  }),
);

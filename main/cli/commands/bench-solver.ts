import { formatBytes, formatDuration } from '../../support/units';
import { defineCommand, wholeNumber } from '../command';
import { session } from '../session';
import { HIERARCHY, PARTITIONS, solverDevice } from '../solver-options';
import { table } from '../table';

export default defineCommand('bench solver', 'Time the factor and solve of a generated system', (command) =>
  command
    .option('--blocks <N>', 'blocks on the diagonal', wholeNumber(1), 8192)
    .option('--block-size <n>', 'rows in a block', wholeNumber(1), 32)
    .option('--columns <r>', 'right-hand sides', wholeNumber(1), 1)
    .option('--systems <s>', 'systems in the batch', wholeNumber(1), 1)
    .option(...HIERARCHY)
    .option(...PARTITIONS)
    .action(async (options) => {
      const { api, report, options: common } = session(command);
      const times = await api.solver.bench({ ...options, ...solverDevice(common) });
      report(times, () =>
        table(undefined, [
          ['Device', times.device],
          ['Longest chain of each level', times.chains.join(', ')],
          ['Planning', formatDuration(times.planMs)],
          ['Factor', formatDuration(times.factorMs)],
          ['Solve', formatDuration(times.solveMs)],
          ['Backward error', times.backwardError.toExponential(1)],
          ['Working memory', `${formatBytes(times.workingBytes)}, beside ${formatBytes(times.inputBytes)} of blocks`],
        ]),
      );
    }),
);

import type { TrainSummary } from '../../api/training';
import { formatBytes, formatCount, formatDuration } from '../../support/units';
import { defineCommand, wholeNumber } from '../command';
import { addRunOptions, runWorkload } from '../run-workload';
import { session } from '../session';
import { table } from '../table';
import { addTrainingOptions, trainingWorkload } from '../training-options';

const short = (value: number): string => value.toPrecision(4);

function describe(summary: TrainSummary & { dir: string }): string {
  const { losses, epochs, evaluation, stepMs, peakBytes, plannedBytes } = summary;
  const validation = epochs.at(-1)?.validation;
  const rows = {
    Training:
      stepMs !== undefined &&
      `loss ${short(losses[0])} to ${short(losses[losses.length - 1])} in ${formatCount(losses.length, 'step')} ` +
        `of ${formatDuration(stepMs)}`,
    Validation:
      validation &&
      `loss ${short(validation.loss)}; predicting the mean gives ${short(validation.mean)}, ` +
        `and copying the input ${short(validation.copy)}`,
    'Roll-out':
      evaluation &&
      `loss ${short(evaluation.loss.mean)} ± ${short(evaluation.loss.deviation)} in SI units ` +
        `after ${formatCount(evaluation.steps, 'step')}`,
    Memory: `${formatBytes(Math.max(...peakBytes))} per rank (planned: ${formatBytes(Math.max(...plannedBytes))})`,
    Results: `${summary.dir}/results`,
  };
  return table(
    undefined,
    Object.entries(rows).flatMap(([name, text]) => (text ? [[name, text]] : [])),
  );
}

export default defineCommand('train', 'Train GraphCast on shallow-water data', (command) =>
  addRunOptions(addTrainingOptions(command))
    .option('--steps <n>', 'make this many updates, and skip the final evaluation', wholeNumber(0))
    .action(async (words, options) => {
      const current = session(command);
      const summary = await runWorkload<TrainSummary>(
        current,
        { ...trainingWorkload(words, options, current.options) },
        options,
      );
      if (summary) current.report(summary, () => describe(summary));
    }),
);

import { formatBytes, formatDuration } from '../../support/units';
import { defineCommand, wholeNumber } from '../command';
import { session } from '../session';
import { table } from '../table';
import { addTrainingOptions, trainingWorkload } from '../training-options';

export default defineCommand('bench train', 'Time a training step and the making of a sample', (command) =>
  addTrainingOptions(command)
    .option('--steps <n>', 'timed repeats (default: 3 to 50, for about two seconds)', wholeNumber(1))
    .action(async (words, options) => {
      const { api, report, options: common } = session(command);
      const times = await api.training.bench(trainingWorkload(words, options, common));
      report(times, () => {
        const medians = table(undefined, [
          ['Device', `${times.device}, ${times.precision}`],
          ['Step', formatDuration(times.stepMs)],
          ['Sample', formatDuration(times.sampleMs)],
          ['Both at once', formatDuration(times.stepWithSampleMs)],
          ['Peak memory', `${formatBytes(times.peakBytes)} (planned: ${formatBytes(times.plannedBytes)})`],
        ]);
        const rows = times.operations.map(({ operation, dispatches, ms }) => [
          operation,
          dispatches,
          formatDuration(ms),
        ]);
        return `${medians}\n\n${table(['Operation', 'Dispatches', 'Time, one by one'], rows)}`;
      });
    }),
);

import { defineCommand, wholeNumber } from '../command';
import { session } from '../session';
import { table } from '../table';
import { addModelOptions, trainingWorkload } from '../training-options';

export default defineCommand(
  'experiment loss',
  'Train with 1, 2, 4 and 8 partitions, and compare the losses',
  (command) =>
    addModelOptions(command)
      .option('--steps <n>', 'updates in each run (default: 100)', wholeNumber(1))
      .action(async (words, options) => {
        const { api, report, options: common } = session(command);
        const result = await api.training.lossExperiment(
          { workload: trainingWorkload(words, options, common), steps: options.steps },
          { onEvent: ({ id }) => process.stderr.write(`Training in run ${id}\n`) },
        );
        const reference = result.runs[0].losses;
        const rows = result.runs.map(({ id, partitions, losses }) => {
          const difference = losses.reduce(
            (most, loss, step) => Math.max(most, Math.abs(loss / reference[step] - 1)),
            0,
          );
          return [partitions, losses[losses.length - 1].toPrecision(6), difference.toExponential(1), id];
        });
        report(result, () => table(['Partitions', 'Last loss', 'Largest relative difference', 'Run'], rows));
      }),
);

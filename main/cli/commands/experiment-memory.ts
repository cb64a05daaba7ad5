import { formatBytes } from '../../support/units';
import { defineCommand } from '../command';
import { session } from '../session';
import { table } from '../table';
import { addModelOptions, trainingWorkload } from '../training-options';

export default defineCommand(
  'experiment memory',
  'Plan the memory of each training rank for 1 to 16 ranks',
  (command) =>
    addModelOptions(command).action(async (words, options) => {
      const { api, report, options: common } = session(command);
      const result = await api.training.memoryExperiment({ workload: trainingWorkload(words, options, common) });
      const [whole] = result.points[0].bytes;
      const rows = result.points.map(({ partitions, bytes }) => {
        const largest = Math.max(...bytes);
        return [partitions, formatBytes(largest), `1/${(whole / largest).toFixed(2)}`];
      });
      report(result, () => `On ${result.device}:\n${table(['Ranks', 'Largest rank', 'Share of one'], rows)}`);
    }),
);

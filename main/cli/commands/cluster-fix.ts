import { formatCount } from '../../support/units';
import { RELEASE_OPTION, countProblems } from '../cluster-output';
import { defineCommand } from '../command';
import { session } from '../session';

export default defineCommand('cluster fix', 'Print the safe fixes as a diff, or apply them', (command) =>
  command
    .argument('<dir>', 'the folder of configuration files')
    .option(...RELEASE_OPTION)
    .option('--write', 'change the files')
    .action(async (dir, { slurm, write }) => {
      const { api, options, report } = session(command);
      const result = await api.clusters.fix({ dir, release: slurm, write });
      report(result, () => result.diff);
      if (options.json) return;
      // Standard output is only the diff, so that patch can read it.
      const fixes = formatCount(result.fixed.length, 'fix', 'fixes');
      const done =
        result.fixed.length === 0 ? 'Nothing can be fixed safely' : `${write ? 'Applied' : '--write applies'} ${fixes}`;
      process.stderr.write(`${done}. That leaves ${countProblems(result.remaining)}.\n`);
    }),
);

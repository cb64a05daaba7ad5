import { defineCommand } from '../command';
import { conclude, withTransfers } from '../run-display';
import { DETACH, NO_CHECK, ON_HOST } from '../run-options';
import { session } from '../session';

export default defineCommand('run', 'Run a job here, or on an SSH host', (command) =>
  command
    .argument('<job>', 'a job file')
    .option(...ON_HOST)
    .option(...DETACH)
    .option(...NO_CHECK)
    .action(async (file, { on: host, detach, check }) => {
      const current = session(command);
      await conclude(
        current,
        await withTransfers((call) => current.api.runs.start({ job: { file }, host, check }, call)),
        detach,
      );
    }),
);

import { defineCommand } from '../command';
import { session } from '../session';

export default defineCommand('delete', "Remove a run's folder, here and on its host", (command) =>
  command
    .argument('<id>', 'a run, as "slipway runs" lists it')
    .option('--keep-remote', 'leave the host alone')
    .action(async (id, { keepRemote }) => {
      const { api, report } = session(command);
      await api.runs.remove({ id, keepRemote });
      report({ id }, () => `Run ${id} was deleted.`);
    }),
);

import { defineCommand } from '../command';
import { session } from '../session';

export default defineCommand(
  'cluster prolog',
  'Print the TaskProlog that gives Vector Engine jobs their variables',
  (command) =>
    command.action(async () => {
      const { api, report } = session(command);
      const script = await api.clusters.prolog({});
      report({ script }, () => script);
    }),
);

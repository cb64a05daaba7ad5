import { defineCommand } from '../command';
import { session } from '../session';

export default defineCommand('examples', 'Add the example clusters, jobs and programs to the workspace', (command) =>
  command.action(async () => {
    const { api, report } = session(command);
    const result = await api.workspace.addExamples();
    report(result, () => `The examples are in ${result.path}.`);
  }),
);

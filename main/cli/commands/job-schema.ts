import { defineCommand } from '../command';
import { session } from '../session';

export default defineCommand('job schema', 'Print the JSON Schema of job files', (command) =>
  command.action(async () => {
    const { api, report } = session(command);
    const schema = await api.jobs.schema();
    report(schema, () => JSON.stringify(schema, undefined, 2));
  }),
);

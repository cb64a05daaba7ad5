import { defineCommand } from '../command';
import { session } from '../session';

export default defineCommand('job import', 'Print a job file for an sbatch script', (command) =>
  command.argument('<script>', 'the sbatch script').action(async (file) => {
    const { api, report } = session(command);
    const { text } = await api.jobs.fromScript({ file });
    report(await api.jobs.values({ text }), () => text);
  }),
);

import { defineCommand } from '../command';
import { addPlaceOptions, describeNotes, placing } from '../job-options';
import { session } from '../session';

export default defineCommand('job script', 'Print the batch script of a job', (command) =>
  addPlaceOptions(command).action(async (file, options) => {
    const { api, report } = session(command);
    const result = await api.jobs.script(placing(file, options));
    report(result, () => {
      for (const note of describeNotes(file, result.notes)) console.error(note);
      return result.script;
    });
  }),
);

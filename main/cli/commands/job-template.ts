import { UsageError } from '../../support/errors';
import { defineCommand } from '../command';
import { session } from '../session';
import { table } from '../table';

export default defineCommand('job template', 'Print a job file to start from, or list them', (command) =>
  command.argument('[name]', 'the template').action(async (name) => {
    const { api, report } = session(command);
    const { templates } = await api.jobs.catalogue();
    const rows = templates.map(({ id, title }) => [id, title]);
    if (name === undefined) return report(templates, () => table(undefined, rows));
    const template = templates.find(({ id }) => id === name);
    if (!template) throw new UsageError(`There is no template "${name}". Choose one of:\n${table(undefined, rows)}`);
    report(template, () => template.text);
  }),
);

import { defineCommand } from '../command';
import { session } from '../session';
import { table } from '../table';

export default defineCommand('hosts', 'List the SSH hosts, or log in to one and describe it', (command) =>
  command.argument('[host]').action(async (host) => {
    const { api, report } = session(command);
    if (host === undefined) {
      const names = (await api.hosts.list()).map(({ name }) => name);
      return report(names, () => names.join('\n') || 'Your SSH configuration has no Host entries.');
    }
    const site = await api.hosts.describe({ host });
    const rows = [
      ['Scheduler', site.slurm || 'none'],
      ['Architecture', site.machine],
      ['glibc', site.glibc || 'none'],
      ['Runs and kits in', site.root],
    ];
    report(site, () => table(undefined, rows));
  }),
);

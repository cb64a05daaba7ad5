import { UserError } from '../../support/errors';
import { formatDiagnostic } from '../cluster-output';
import { defineCommand } from '../command';
import { session } from '../session';

export default defineCommand(
  'cluster copy',
  'Show how the files differ on an SSH host, or copy them there',
  (command) =>
    command
      .argument('<dir>', 'the folder of configuration files')
      .argument('<host>', 'the SSH host')
      .option('--to <dir>', 'the folder on the host (default: that of its slurm.conf)')
      .option('--node <name>', "copy that node's own gres.conf and vehca.conf")
      .option('--write', 'copy, keeping a dated backup of each file; no daemon is restarted')
      .option('--force', 'copy although the files have errors')
      .action(async (dir, host, { to, node, write, force }) => {
        const { api, report } = session(command);
        const { release, errors, changes } = await api.clusters.compare({ dir, host, hostDir: to, node });
        if (write && errors.length > 0 && !force) {
          const refusal = `Nothing was copied: ${host} runs Slurm ${release}. Mend these errors, or add --force.`;
          throw new UserError([refusal, ...errors.map(formatDiagnostic)].join('\n'));
        }
        const installed = write && changes.length > 0 ? await api.hosts.install({ host, dir: to, files: changes }) : [];
        const written = installed.map(
          ({ path, backup }) => `Wrote ${path}${backup ? `; the old one is ${backup}` : ''}.`,
        );
        const outcome = write ? 'No daemon was restarted.' : `--write copies these changes to ${host}.`;
        report({ release, errors, changes, installed }, () =>
          changes.length === 0
            ? `${host} has these files already.`
            : [...changes.map(({ diff }) => diff), ...errors.map(formatDiagnostic), ...written, outcome].join('\n'),
        );
      }),
);

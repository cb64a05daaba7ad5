import { RELEASE_OPTION, countProblems, formatDiagnostic } from '../cluster-output';
import { defineCommand } from '../command';
import { session } from '../session';

export default defineCommand(
  'cluster check',
  'Check slurm.conf, gres.conf, cgroup.conf and vehca.conf together',
  (command) =>
    command
      .argument('<dir>', 'the folder of configuration files')
      .option(...RELEASE_OPTION)
      .option('--on <host>', 'check for the release that this SSH host runs')
      .option('--node <name>', 'this machine is that node: look for its device files too')
      .action(async (dir, { slurm, on, node }) => {
        const { api, report } = session(command);
        const result = await api.clusters.check({ dir, release: slurm, host: on, node });
        const { diagnostics, release } = result;
        const fixable = diagnostics.filter(({ fix }) => fix?.safe).length;
        const hint = fixable > 0 ? ` "slipway cluster fix" can mend ${fixable}.` : '';
        const summary = `${countProblems(diagnostics)} for Slurm ${release}.${hint}`;
        report(result, () => [...diagnostics.map(formatDiagnostic), summary].join('\n'));
        if (diagnostics.some(({ severity }) => severity === 'error')) process.exitCode = 1;
      }),
);

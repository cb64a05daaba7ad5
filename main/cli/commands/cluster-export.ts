import { defineCommand } from '../command';
import { session } from '../session';

export default defineCommand('cluster export', "Copy a cluster's files to another folder", (command) =>
  command
    .argument('<dir>', 'the folder of configuration files')
    .argument('<to>', 'the folder to write')
    .option('--node <name>', "write that node's own gres.conf and vehca.conf")
    .option('--overwrite', 'replace files that differ')
    .action(async (dir, to, options) => {
      const { api, report } = session(command);
      const result = await api.clusters.exportTo({ dir, to, ...options });
      report(result, () => `Wrote ${result.files.join(', ')} in ${result.dir}.`);
    }),
);

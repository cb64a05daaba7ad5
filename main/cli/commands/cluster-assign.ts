import { UsageError } from '../../support/errors';
import { defineCommand, wholeNumber } from '../command';
import { session } from '../session';

export default defineCommand('cluster assign', "Set a device's near cores or HCAs in the files", (command) =>
  command
    .argument('<dir>', 'the folder of configuration files')
    .argument('<node>', 'a node; others that share its lines change too')
    .option(
      '--index <n>',
      "the device's position in the node (without it, --hcas is for host processes)",
      wholeNumber(0),
    )
    .option('--cores <list>', 'such as 0-11; empty for any core')
    .option('--hcas <list>', 'such as mlx5_0:1,mlx5_1:1')
    .action(async (dir, node, { index, cores, hcas }) => {
      if (cores === undefined && hcas === undefined) throw new UsageError('Give --cores, --hcas or both.');
      const { api, report } = session(command);
      const folder = await api.clusters.open({ dir });
      const list = hcas?.split(',').filter(Boolean);
      const files = await api.clusters.assign({ files: folder.files, node, device: index, cores, hcas: list });
      const changed = Object.entries(files).filter(([name, text]) => text !== folder.files[name]);
      const written = Object.keys(await api.clusters.save({ ...folder, files: Object.fromEntries(changed) }));
      report({ written }, () =>
        written.length > 0 ? `Changed ${written.join(' and ')}.` : 'The files say so already.',
      );
    }),
);

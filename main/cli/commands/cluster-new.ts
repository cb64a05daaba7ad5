import { Option } from '@commander-js/extra-typings';
import type { Source } from '../../api/clusters';
import { UsageError } from '../../support/errors';
import { RELEASE_OPTION } from '../cluster-output';
import { defineCommand } from '../command';
import { session } from '../session';

const TEMPLATES = ['a300-2', 'a300-8', 'gpu-8', 'cpu'] as const;

export default defineCommand(
  'cluster new',
  "Write a cluster's files from a template, a form, this machine or a host",
  (command) =>
    command
      .argument('<name>', "the cluster's name")
      .addOption(new Option('--template <name>', 'a kind of node').choices(TEMPLATES))
      .option('--nodes <hostlist>', "the template's node names")
      .option('--controller <host>', "the template's controller (default: head)")
      .option('--form <file>', 'a YAML description of groups of nodes')
      .option('--this-machine', "this computer's cores, memory and GPUs")
      .option('--from <host>', "a copy of an SSH host's files")
      .option('--out <dir>', 'the folder to write (default: clusters/NAME in the workspace)')
      .option(...RELEASE_OPTION)
      .action(async (name, { template, nodes, controller, form, thisMachine, from, out, slurm }) => {
        const sources: Source[] = [];
        if (template) sources.push({ from: 'template', template, nodes, controller });
        if (form) sources.push({ from: 'file', file: form });
        if (thisMachine) sources.push({ from: 'machine' });
        if (from) sources.push({ from: 'host', host: from });
        if (sources.length !== 1) throw new UsageError('Give one of --template, --form, --this-machine and --from.');
        if (!template && (nodes ?? controller)) throw new UsageError('--nodes and --controller go with --template.');
        const { api, report } = session(command);
        const result = await api.clusters.create({ name, source: sources[0], dir: out, release: slurm });
        report(result, () => `Wrote ${result.files.join(', ')} in ${result.dir}.`);
      }),
);

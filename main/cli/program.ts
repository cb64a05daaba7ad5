import { Command, Option, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { description, version } from '../../package.json';
import { wholeNumber, type CommandDefinition } from './command';

const GROUPS: Record<string, string> = {
  cluster: 'Check, show, fix and create Slurm configuration',
  job: 'Place a job, print its script, or import one',
  bench: 'Time the solver or a training step',
  experiment: 'Compare training across numbers of partitions',
};

const definitions = import.meta.glob<CommandDefinition>('./commands/*.ts', { eager: true, import: 'default' });

function groupOf(program: CommandUnknownOpts, name: string): CommandUnknownOpts {
  const existing = program.commands.find((command) => command.name() === name);
  return existing ?? program.command(name).description(GROUPS[name] ?? '');
}

export function createProgram(): CommandUnknownOpts {
  const program = new Command('slipway')
    .description(`${description}.\nWith no command, opens the window.`)
    .version(version)
    .option('--workspace <dir>', 'the workspace, created if missing (default: ~/Slipway)')
    .addOption(new Option('--device <kind>', 'where to compute').choices(['auto', 'cpu', 'cuda', 'vulkan']))
    .addOption(new Option('--precision <type>', 'arithmetic').choices(['float64', 'float32', 'tf32', 'bfloat16']))
    .option('--threads <n>', 'CPU threads (default: one per core)', wholeNumber(1))
    .option('--ssh-config <file>', 'read hosts from this file (default: ~/.ssh/config)')
    .option('--json', 'print one JSON value')
    .configureHelp({ showGlobalOptions: true })
    .exitOverride();

  for (const { name, summary, configure } of Object.values(definitions)) {
    const [first, second] = name.split(' ');
    const command = second ? groupOf(program, first).command(second) : program.command(first);
    configure(command.description(summary) as Command);
  }
  return program;
}

import type { Command, OptionValues } from '@commander-js/extra-typings';
import { wholeNumber } from './command';

export interface RunOptions {
  on?: string;
  detach?: boolean;
  processes?: number;
  time?: string;
  account?: string;
  slurmPartition?: string;
  module?: string[];
  sbatch?: string[];
}

export const DETACH = ['--detach', 'return once the run has started'] as const;
export const NO_CHECK = ['--no-check', 'do not look for the programs on the login node first'] as const;
export const ON_HOST = ['--on <host>', 'run on an SSH host: through its Slurm, or directly if it has none'] as const;

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

/** The options that `solve`, `simulate` and `train` share. */
export function addRunOptions<Args extends unknown[], Options extends OptionValues, Global extends OptionValues>(
  command: Command<Args, Options, Global>,
): Command<Args, Options & RunOptions & OptionValues, Global> {
  command
    .option(...ON_HOST)
    .option(...DETACH)
    .option('--processes <n>', 'MPI ranks, with one partition each', wholeNumber(1))
    .option('--time <limit>', 'the time limit, such as 00:30:00')
    .option('--account <name>', 'with --on: the account to charge')
    .option('--slurm-partition <name>', 'with --on: the Slurm partition (default: the first that fits)')
    .option('--module <name>', 'with --on: an environment module to load; repeatable', collect)
    .option(
      '--sbatch <option>',
      'with --on: a further option of sbatch, as in --sbatch=--qos=debug; repeatable',
      collect,
    );
  return command as never;
}

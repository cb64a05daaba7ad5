import { Option, type Command } from '@commander-js/extra-typings';
import type { Finding, Target } from '../api/jobs';
import { LAUNCHERS, type Launcher } from '../cluster/model';

interface PlaceOptions {
  cluster?: string;
  on?: string;
  launcher?: Launcher;
}

/** The job file, and where it is placed. */
export function addPlaceOptions(command: Command): Command<[string], PlaceOptions & Record<string, unknown>> {
  return command
    .argument('<job>', 'a job file, in YAML or JSON')
    .addOption(new Option('--cluster <dir>', 'a folder with slurm.conf (default: this machine)').conflicts('on'))
    .option('--on <host>', 'an SSH host, whose configuration is read')
    .addOption(new Option('--launcher <name>', 'what starts the ranks').choices(LAUNCHERS));
}

export function placing(
  file: string,
  { cluster, on, launcher }: PlaceOptions,
): Target & { file: string; launcher?: Launcher } {
  return { file, cluster, host: on, launcher };
}

export function describeNotes(file: string, notes: Finding[]): string[] {
  return notes.map(({ line, severity, message }) => `${file}:${line}: ${severity}: ${message}`);
}

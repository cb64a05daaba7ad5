import { InvalidArgumentError, type Command } from '@commander-js/extra-typings';

export interface CommonOptions {
  workspace?: string;
  device?: 'auto' | 'cpu' | 'cuda' | 'vulkan';
  precision?: 'float64' | 'float32' | 'tf32' | 'bfloat16';
  threads?: number;
  sshConfig?: string;
  json?: true;
}

export interface CommandDefinition {
  /** One word, or a group and a word: "cluster check". */
  name: string;
  summary: string;
  configure(command: Command): unknown;
}

/** Each file in commands/ exports one of these as its default. It must stay light: `--help` loads them all. */
export function defineCommand(
  name: string,
  summary: string,
  configure: CommandDefinition['configure'],
): CommandDefinition {
  return { name, summary, configure };
}

export function wholeNumber(minimum: number): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : NaN;
    if (Number.isSafeInteger(value) && value >= minimum) return value;
    throw new InvalidArgumentError(`Give a whole number of at least ${minimum}.`);
  };
}

export function finiteNumber(text: string): number {
  if (text.trim() && Number.isFinite(Number(text))) return Number(text);
  throw new InvalidArgumentError('Give a number.');
}

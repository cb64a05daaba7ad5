import { spawnSync, type SpawnSyncOptions } from 'node:child_process';
import { UserError } from '../main/support/errors';

/** Runs a program on this terminal, and throws if it fails. */
export function run(program: string, args: string[], options: SpawnSyncOptions = {}): void {
  // On Windows, npm's programs are batch files, which need a shell.
  const { status, error } = spawnSync(program, args, {
    stdio: 'inherit',
    shell: process.platform === 'win32',
    ...options,
  });
  if (error) throw error;
  if (status !== 0) throw new UserError(`${program} ${args[0] ?? ''} failed.`);
}

/** What a program prints, or undefined when it is absent or fails. */
export function outputOf(program: string, args: string[]): string | undefined {
  const { status, stdout } = spawnSync(program, args, { encoding: 'utf8' });
  return status === 0 ? stdout : undefined;
}

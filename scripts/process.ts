import type { SpawnSyncOptions } from 'node:child_process';
import spawn from 'cross-spawn';
import { UserError } from '../main/support/errors';

/** Runs a program on this terminal, and throws if it fails. */
export function run(program: string, args: string[], options: SpawnSyncOptions = {}): void {
  // On Windows, npm's programs are batch files, which only cross-spawn can start with their arguments intact.
  const { status, error } = spawn.sync(program, args, { stdio: 'inherit', ...options });
  if (error) throw error;
  if (status !== 0) throw new UserError(`${program} ${args[0] ?? ''} failed.`);
}

/** What a program prints, or undefined when it is absent or fails. */
export function outputOf(program: string, args: string[]): string | undefined {
  const { status, stdout } = spawn.sync(program, args, { encoding: 'utf8' });
  return status === 0 ? stdout : undefined;
}

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export function defaultWorkspace(): string {
  return join(homedir(), 'Slipway');
}

/** The workspace that the user pointed at: by option, by environment, or by standing in it. */
export function chosenWorkspace(option?: string): string | undefined {
  const named = option || process.env.SLIPWAY_WORKSPACE;
  if (named) return resolve(named);
  return existsSync('clusters') && existsSync('jobs') ? process.cwd() : undefined;
}

import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { loadModule } from '../../compute/native/addon';
import { describeError } from '../../support/errors';

export interface ToolReport {
  usable: boolean;
  detail: string;
}

const firstPhrase = (text: string): string => text.split(/[,\n]/)[0].trim();

const versionOf = (command: string): Promise<string | undefined> =>
  promisify(execFile)(command, ['--version'], { timeout: 5000 }).then(
    ({ stdout }) => firstPhrase(stdout),
    () => undefined,
  );

export async function reportMpi(): Promise<ToolReport> {
  try {
    const library = firstPhrase(loadModule<{ version: string }>('comm').version);
    if (await versionOf('mpirun')) return { usable: true, detail: `${library}, with mpirun` };
    return {
      usable: false,
      detail: `${library}, but no mpirun is on the PATH. Local runs are limited to one process.`,
    };
  } catch (error) {
    return { usable: false, detail: describeError(error) };
  }
}

/** The SSH client is built in, so what can be missing is only its settings. */
export function reportSsh(config = join(homedir(), '.ssh', 'config')): ToolReport {
  const hosts = existsSync(config) ? `hosts from ${config}` : `no ${config}, so name hosts as USER@HOST`;
  return { usable: true, detail: `Built in; ${hosts}; ${process.env.SSH_AUTH_SOCK ? 'an agent is set' : 'no agent'}` };
}

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { loadModule } from '../../compute/native/addon';
import { NO_SSH } from '../../remote/ssh-settings';
import { describeError } from '../../support/errors';
import { askTool, runTool } from '../../support/tools';

export interface ToolReport {
  usable: boolean;
  detail: string;
}

const firstPhrase = (text: string): string => text.split(/[,\n]/)[0].trim();

export async function reportMpi(): Promise<ToolReport> {
  try {
    const library = firstPhrase(loadModule<{ version: string }>('comm').version);
    if (await askTool('mpirun', ['--version'])) return { usable: true, detail: `${library}, with mpirun` };
    return {
      usable: false,
      detail: `${library}, but no mpirun is on the PATH. Local runs are limited to one process.`,
    };
  } catch (error) {
    return { usable: false, detail: describeError(error) };
  }
}

export async function reportSsh(config = join(homedir(), '.ssh', 'config')): Promise<ToolReport> {
  const version = await runTool('ssh', ['-V']).catch(() => undefined);
  if (!version) return { usable: false, detail: NO_SSH };
  const hosts = existsSync(config) ? `hosts from ${config}` : `no ${config}, so name hosts as USER@HOST`;
  const agent = await askTool('ssh-add', ['-l']);
  return { usable: true, detail: `${firstPhrase(version.stderr)}; ${hosts}; ${agent ? 'an' : 'no'} agent with keys` };
}

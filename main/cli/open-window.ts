import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { UserError } from '../support/errors';
import { locate } from '../support/locations';
import type { CommonOptions } from './command';
import { electronRuntime, sandboxArguments } from './electron-runtime';

export const NO_DISPLAY =
  'There is no display for the window. Start Slipway in a desktop session, over `ssh -X` or in VNC; ' +
  '`slipway --help` lists what works in a terminal.';

export function hasDisplay(): boolean {
  return process.platform !== 'linux' || Boolean(process.env.DISPLAY || process.env.WAYLAND_DISPLAY);
}

/** Runs the application until its window closes. */
export async function openWindow({ workspace, sshConfig }: CommonOptions, switches: string[]): Promise<void> {
  if (!hasDisplay()) throw new UserError(NO_DISPLAY);
  // The packaged command runs inside the application's own binary.
  const [binary, ...application] = process.versions.electron ? [process.execPath] : [electronRuntime(), locate('root')];
  const options = [workspace && `--workspace=${workspace}`, sshConfig && `--ssh-config=${sshConfig}`];
  const child = spawn(
    binary,
    [...application, ...sandboxArguments(), ...switches, ...options.flatMap((option) => option || [])],
    {
      stdio: 'inherit',
      env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined },
    },
  );
  for (const signal of ['SIGINT', 'SIGTERM'] as const) process.on(signal, () => child.kill(signal));
  const [status] = (await once(child, 'exit')) as [number | null];
  process.exitCode = status ?? 1;
}

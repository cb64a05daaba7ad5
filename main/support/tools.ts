import { type ExecFileOptions, execFile } from 'node:child_process';
import { dirname } from 'node:path';
import { promisify } from 'node:util';

/** Windows would open a console for a tool, and look for it first in the current folder, which may be anyone's. */
export const TOOL_OPTIONS = process.platform === 'win32' ? { windowsHide: true, cwd: dirname(process.execPath) } : {};

type Options = Pick<ExecFileOptions, 'env' | 'timeout'>;

/** Runs a program of this machine, and rejects when it is absent or fails. */
export function runTool(name: string, args: string[], options?: Options): Promise<{ stdout: string; stderr: string }> {
  return promisify(execFile)(name, args, { ...TOOL_OPTIONS, ...options });
}

/** What a program prints, or undefined when it is absent, fails or is slow. */
export async function askTool(name: string, args: string[], options?: Options): Promise<string | undefined> {
  return (await runTool(name, args, { timeout: 5000, ...options }).catch(() => undefined))?.stdout;
}

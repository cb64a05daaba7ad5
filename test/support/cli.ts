import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';

export const SLIPWAY = resolve('bin/slipway.js');

/** A folder that is removed when the current test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'slipway-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** Runs the built command, in a workspace of its own unless the arguments or `env` name one. */
export function slipway(args: string[], { cwd = undefined as string | undefined, env = {} } = {}) {
  const options = { cwd, env: { ...process.env, SLIPWAY_WORKSPACE: scratchFolder(), ...env }, maxBuffer: 1 << 28 };
  return new Promise<{ status: number; stdout: string; stderr: string; json: () => any }>((done) => {
    execFile(process.execPath, [SLIPWAY, ...args], options, (error, stdout, stderr) => {
      done({ status: error ? Number(error.code ?? -1) : 0, stdout, stderr, json: () => JSON.parse(stdout) });
    });
  });
}

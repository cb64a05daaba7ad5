import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { resolve } from 'node:path';
import { electronRuntime } from '../../main/cli/electron-runtime';
import { UsageError, UserError } from '../../main/support/errors';
import { installFromCondaForge } from '../conda';
import { run } from '../process';
import { sanitize } from '../sanitize';
import { TO_BUILD, TO_OPEN_WINDOW, TO_TEST, TO_TEST_WINDOWS, ensureSystemPackages } from '../system-packages';
import build from './build';
import format from './format';

type Stages = Record<string, (filters: string[]) => unknown>;

function playwright(project: string, filters: string[]): void {
  electronRuntime();
  const display = ['--auto-servernum', '--server-args=-screen 0 1920x1200x24'];
  run('xvfb-run', [...display, 'playwright', 'test', `--project=${project}`, ...filters]);
}

const USUAL: Stages = {
  lint() {
    format(['--check']);
    run('eslint', ['--max-warnings=0', '.']);
    run('tsc', ['-p', 'tsconfig.node.json']);
    run('vue-tsc', ['-p', 'tsconfig.web.json']);
  },
  async node(filters) {
    await build(['native', 'cli']);
    run('vitest', ['run', ...filters]);
  },
  async e2e(filters) {
    await build([]);
    playwright('e2e', filters);
  },
};

/** These run only when named. */
const SLOW: Stages = {
  sanitize,
  emulator(filters) {
    run('cmake', ['-S', 'test/emulator', '-B', 'build/emulator', '--log-level=warning']);
    run('cmake', ['--build', 'build/emulator', '--parallel', String(availableParallelism())]);
    run('vitest', ['run', '--config', 'test/emulator/vitest.config.ts', ...filters]);
  },
  async install(filters) {
    await (await import('./package')).default();
    playwright('install', filters);
  },
  async windows(filters) {
    ensureSystemPackages(TO_TEST_WINDOWS);
    const [folder, node] = [resolve('build/windows-node'), ['--platform=win-64', 'nodejs=20']];
    if (!existsSync(folder)) installFromCondaForge(folder, node, 'Node for Windows comes from conda-forge.');
    await build(['native', 'cli', 'kit']);
    run('vitest', ['run', '--config', 'test/windows/vitest.config.ts', ...filters]);
  },
};

/** `npm test` runs the usual stages; `npm test -- STAGE [FILTER …]` runs one. */
export default async function test([only, ...filters]: string[]): Promise<void> {
  const stages = { ...USUAL, ...SLOW };
  if (only && !Object.hasOwn(stages, only)) throw new UsageError(`The stages are ${Object.keys(stages).join(', ')}.`);
  if (process.platform !== 'linux' && only !== 'lint') throw new UserError('The tests need Linux, for its Slurm.');
  ensureSystemPackages([...TO_BUILD, ...TO_OPEN_WINDOW, ...TO_TEST]);
  for (const stage of only ? [only] : Object.keys(USUAL)) await stages[stage](filters);
}

import { UsageError } from '../../main/support/errors';
import { electronRuntime } from '../electron-runtime';
import { run } from '../process';
import { TO_BUILD, TO_OPEN_WINDOW, TO_TEST, ensureSystemPackages } from '../system-packages';
import { sanitize } from '../sanitize';
import build from './build';
import format from './format';

const STAGES: Record<string, (filters: string[]) => unknown> = {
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
    electronRuntime();
    run('xvfb-run', ['--auto-servernum', '--server-args=-screen 0 1920x1200x24', 'playwright', 'test', ...filters]);
  },
};

/** `npm test` runs every stage; `npm test -- STAGE [FILTER …]` runs one. The slow `sanitize` runs only if named. */
export default async function test([only, ...filters]: string[]): Promise<void> {
  if (only === 'sanitize') return sanitize();
  const stages = Object.keys(STAGES);
  if (only && !stages.includes(only)) throw new UsageError(`The stages are ${stages.join(', ')} and sanitize.`);
  ensureSystemPackages([...TO_BUILD, ...TO_OPEN_WINDOW, ...TO_TEST]);
  for (const stage of only ? [only] : stages) await STAGES[stage](filters);
}

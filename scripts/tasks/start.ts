import { join } from 'node:path';
import { defaultWorkspace } from '../../main/api/workspace/location';
import { NO_DISPLAY, hasDisplay } from '../../main/cli/open-window';
import { run } from '../process';
import { TO_OPEN_WINDOW, ensureSystemPackages } from '../system-packages';
import build from './build';

function slipway(...args: string[]): void {
  run(process.execPath, ['bin/slipway.js', ...args]);
}

export default async function start(words: string[]): Promise<void> {
  if (hasDisplay()) {
    ensureSystemPackages(TO_OPEN_WINDOW);
    await build([]);
    return slipway('open', ...words);
  }
  await build(['native', 'cli']);
  const workspace = ['--workspace', defaultWorkspace()];
  slipway('examples', ...workspace);
  slipway('run', join(defaultWorkspace(), 'jobs', 'poisson.yaml'), ...workspace);
  console.log(`\n${NO_DISPLAY}\nIn this folder, the command is bin/slipway.js.`);
}

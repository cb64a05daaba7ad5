import { readdirSync } from 'node:fs';
import { UsageError } from '../../main/support/errors';
import { bundle } from '../bundle';
import { buildNative } from '../native';
import { run } from '../process';
import { whenStale } from '../stamp';

const NODE_SOURCES = ['main', 'scripts', 'package.json', 'package-lock.json'];

export function benchmarkNames(): string[] {
  return readdirSync('test/bench').flatMap((file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? []);
}

async function cli(): Promise<void> {
  const inputs = NODE_SOURCES;
  await whenStale('out/cli', { inputs }, () => bundle({ 'slipway.js': 'main/cli/main.ts' }, 'out/cli', true));
  const worker = { 'worker.mjs': 'main/worker/main.ts', 'parser.mjs': 'main/formats/matrix-market/thread.ts' };
  await whenStale('out/worker', { inputs }, () => bundle(worker, 'out/worker', true));
}

async function app(): Promise<void> {
  await whenStale('out/renderer', { inputs: [...NODE_SOURCES, 'app', 'electron.vite.config.ts'] }, () =>
    run('electron-vite', ['build', '--logLevel', 'warn']),
  );
}

async function bench(names = benchmarkNames()): Promise<void> {
  for (const name of names) await bundle({ [`${name}.js`]: `test/bench/${name}.bench.ts` }, 'out/bench', false);
}

async function kit(): Promise<void> {
  await (await import('../kit')).buildKit();
}

export const TARGETS = { native: buildNative, cli, app, bench, kit };

export default async function build(targets: string[]): Promise<void> {
  for (const target of targets.length ? targets : ['native', 'cli', 'app']) {
    if (!Object.hasOwn(TARGETS, target)) throw new UsageError(`Build one of ${Object.keys(TARGETS).join(', ')}.`);
    await TARGETS[target as keyof typeof TARGETS]();
  }
}

import { UsageError } from '../../main/support/errors';
import { run } from '../process';
import build, { TARGETS, benchmarkNames } from './build';

/** `npm run bench` runs every benchmark; `npm run bench -- NAME [ARGUMENT …]` runs one. */
export default async function bench([only, ...args]: string[]): Promise<void> {
  const known = benchmarkNames();
  if (only && !known.includes(only)) throw new UsageError(`The benchmarks are ${known.join(', ')}.`);
  const names = only ? [only] : known;
  await build(['native', 'cli', ...(names.includes('workbench') ? ['app'] : [])]);
  await TARGETS.bench(names);
  for (const name of names) run(process.execPath, [`out/bench/${name}.js`, ...args]);
}

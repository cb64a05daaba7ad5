// One process of the tests over ranks. It solves as each folder's settings.json says, and leaves the outcome there.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomic } from '../../main/support/files';
import { run } from '../../main/workloads/solver/run';
import { settings } from '../../main/workloads/solver/settings';

const { OMPI_COMM_WORLD_RANK = 0, OMPI_COMM_WORLD_SIZE = 1 } = process.env;
const [rank, size] = [OMPI_COMM_WORLD_RANK, OMPI_COMM_WORLD_SIZE].map(Number);
const nothing = async () => {};

for (const folder of process.argv.slice(2)) {
  process.chdir(folder);
  const given = settings.parse({ kind: 'solve', device: 'cpu', ...JSON.parse(readFileSync('settings.json', 'utf8')) });
  const context = {
    ...{ rank, size, cores: 1, signal: new AbortController().signal },
    ...{ pause: nothing, progress: nothing, log: nothing, savePlan: nothing },
    saveResult: (name, content) => writeAtomic(join(`${size}`, name), content),
  };
  const outcome = await run(given, context as never).catch(({ message }) => ({ message }));
  writeFileSync(`${size}.${rank}.json`, JSON.stringify(outcome));
}

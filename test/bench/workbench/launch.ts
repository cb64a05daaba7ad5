import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Bench, count, medianOf, row } from './bench';

/** What each screen shows once it can be used. */
const SCREENS = {
  Clusters: '[aria-label=Problems]',
  Runs: '[aria-label="State of the run"]',
  Partitions: '[aria-label="What to partition"]',
  Barriers: '[aria-label="Programs and runs"]',
};

export async function launch(bench: Bench, scale: number) {
  const { workspace } = bench;
  const [clusters, jobs, runs] = [5 * scale, 50 * scale, 500 * scale];
  const copy = (from: string, to: string) => cpSync(join(workspace, from), join(workspace, to), { recursive: true });
  for (let i = 0; i < clusters; i++) copy('clusters/gpu', `clusters/site-${i}`);
  for (let i = 0; i < jobs; i++) copy('jobs/hybrid.yaml', `jobs/job-${i}.yaml`);
  const { dir } = await bench.json('run', join(workspace, 'jobs/kalman.yaml'));
  const record = JSON.parse(readFileSync(join(dir, 'run.json'), 'utf8'));
  const plan = readFileSync(join(dir, 'plan.json'), 'utf8');
  for (let i = 1; i < runs; i++) {
    bench.write(`runs/${i}/run.json`, JSON.stringify({ ...record, id: `${i}`, createdAt: record.createdAt - i }));
    bench.write(`runs/${i}/plan.json`, plan);
  }

  const listed = await bench.command(3, 'runs');
  const launched = await medianOf(3, async () => {
    const began = performance.now();
    return (await bench.inWindow(async () => performance.now() - began)) ?? NaN;
  });
  const slowest = await bench.inWindow(async ({ time, goTo }) => {
    const times: number[] = [];
    for (const [name, selector] of Object.entries(SCREENS)) times.push(await time(() => goTo(name), selector));
    return Math.max(...times);
  });
  const size = `${clusters} clusters, ${jobs} jobs, ${count(runs)} runs`;
  row('Launch; `runs`', size, 1500, listed, launched || undefined);
  row('Then open the slowest screen', size, '', '', slowest);
}

export async function help(bench: Bench, scale: number) {
  if (scale === 1) row('`--help`', '', 150, await bench.command(9, '--help'), '');
}

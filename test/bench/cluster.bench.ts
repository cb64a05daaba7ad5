import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { analyse } from '../../main/cluster/analyse';
import { generatedSite as site } from './generated-site';

function timed(work: () => unknown) {
  const times = Array.from({ length: 5 }, () => {
    const start = performance.now();
    work();
    return performance.now() - start;
  });
  return [times[0], times.toSorted((a, b) => a - b)[2]].map((time) => time.toFixed(1));
}

const singles = site(20_000, 1);
const namesFrom = (first: number) => `n[${Array.from({ length: 10_000 }, (_, index) => first + 2 * index)}]`;
const sharedDevices = site(2, 1)['gres.conf'].replace(/\bn([01])\b/g, (_, first) => namesFrom(Number(first)));
const cases = {
  '20,000 nodes, one a line': { ...singles, 'gres.conf': sharedDevices },
  'The same, with 40,000 lines of gres.conf': singles,
  '20,000 nodes, 50 a line': site(20_000, 50),
  '200,000 nodes, 50 a line': site(200_000, 50),
  '100 nodes, 10 a line': site(100, 10),
  '`n[0-999999999]`': { 'slurm.conf': 'NodeName=n[0-999999999]\n' },
};

const dir = mkdtempSync(join(tmpdir(), 'slipway-bench-'));
const env = { ...process.env, SLURM_CONF: join(dir, 'slurm.conf') };
console.log('| Configuration | First check, ms | Median, ms | `scontrol` parsing slurm.conf alone, ms |');
console.log('| --- | --- | --- | --- |');
for (const [name, files] of Object.entries(cases)) {
  writeFileSync(env.SLURM_CONF, files['slurm.conf']);
  const parse = () => spawnSync('scontrol', ['show', 'hostnames', 'a'], { env });
  const [first, median] = timed(() => analyse(files));
  console.log(`| ${name} | ${first} | ${median} | ${parse().status === 0 ? timed(parse)[1] : ''} |`);
}
rmSync(dir, { recursive: true });

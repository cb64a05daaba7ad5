import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { analyse } from '../../main/cluster/analyse';
import type { ConfigFiles } from '../../main/cluster/model';
import { median } from '../../main/compute/milliseconds';
import { generatedSite as site } from './generated-site';

function timed(work: () => unknown) {
  const times = Array.from({ length: 5 }, () => {
    const start = performance.now();
    work();
    return performance.now() - start;
  });
  return [times[0], median(times)];
}

function compare() {
  const singles = site(20_000, 1);
  const namesFrom = (first: number) => `n[${Array.from({ length: 10_000 }, (_, index) => first + 2 * index)}]`;
  const sharedDevices = site(2, 1)['gres.conf'].replace(/\bn([01])\b/g, (_, first) => namesFrom(Number(first)));
  const cases: Record<string, ConfigFiles> = {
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
    const check = () =>
      JSON.parse(
        execFileSync(process.execPath, [process.argv[1], 'check'], { input: JSON.stringify(files), encoding: 'utf8' }),
      );
    const processes: number[][] = Array.from({ length: 5 }, check);
    const [first, later] = [0, 1].map((column) => median(processes.map((times) => times[column])).toFixed(1));
    console.log(`| ${name} | ${first} | ${later} | ${parse().status === 0 ? timed(parse)[1].toFixed(1) : ''} |`);
  }
  rmSync(dir, { recursive: true });
}

// Each case has processes of its own, so that a first check finds nothing compiled.
if (process.argv[2] === 'check') {
  const files = JSON.parse(readFileSync(0, 'utf8'));
  console.log(JSON.stringify(timed(() => analyse(files))));
} else {
  compare();
}

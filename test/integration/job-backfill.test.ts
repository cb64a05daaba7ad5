import fc from 'fast-check';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { expandHostlist } from '../../main/cluster/hostlist';
import { loadCluster } from '../../main/cluster/load';
import { playBackfill } from '../../main/jobs/placement/backfill';
import { eventually } from '../support/loopback';
import { startLoopbackCluster } from '../support/loopback-cluster';

const SEED = Number(process.env.SLIPWAY_TEST_SEED ?? 3);
const JOBS = Number(process.env.SLIPWAY_TEST_JOBS ?? 5);

const node = (cores: number, features: string) =>
  `Sockets=1 CoresPerSocket=${cores} RealMemory=9000 Features=${features}`;
const nodes = {
  z0: node(12, 'a,b'),
  z1: node(12, 'a,c'),
  m0: node(32, 'a,b,c'),
  b0: node(8, 'a,b'),
  b1: node(8, 'a,c'),
  k0: node(16, 'a,b,c'),
};
const component = fc.record({ feature: fc.constantFrom('a', 'b', 'c'), count: fc.integer({ min: 1, max: 2 }) });

test('the model of backfill picks the nodes that an idle Slurm does', { timeout: 600_000 }, async () => {
  const slurm = await startLoopbackCluster({ nodes });
  onTestFinished(() => slurm.stop());
  const release = (await slurm.run('sinfo', '--version')).match(/\d+\.\d+/)![0];
  const cluster = await loadCluster(slurm.confDir, { release });
  const queue = async () => (await slurm.run('squeue', '-h', '-S', 'i', '-o', '%N')).split('\n').filter(Boolean);
  for (const job of fc.sample(fc.array(component, { minLength: 2, maxLength: 3 }), {
    seed: SEED,
    numRuns: JOBS,
    unbiased: true,
  })) {
    const claims = job.map(({ feature, count }) => ({
      count,
      candidates: cluster.nodes.filter(({ features }) => features.includes(feature)),
    }));
    const given = playBackfill(claims, cluster).map((own) => own.map(({ name }) => name).sort());
    if (given.length < job.length) continue;
    const header = job.map(({ feature, count }) => `#SBATCH -N ${count} --ntasks-per-node=1 -c 4 -C ${feature}\n`);
    writeFileSync(join(slurm.dir, 'job.sh'), `#!/bin/bash\n${header.join('#SBATCH hetjob\n')}exec sleep 600\n`);
    const id = (await slurm.run('sbatch', '--parsable', 'job.sh')).trim();
    await eventually('the job to start', async () => (await queue()).length === job.length, 30_000);
    expect
      .soft(
        (await queue()).map((hostlist) => expandHostlist(hostlist).sort()),
        header.join(''),
      )
      .toEqual(given);
    await slurm.run('scancel', id);
    await eventually('the job to end', async () => (await queue()).length === 0, 60_000);
  }
});

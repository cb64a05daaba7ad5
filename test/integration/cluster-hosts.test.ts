import { appendFileSync, readFileSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { nearestRelease } from '../../main/cluster/release';
import { scratchFolder, slipway } from '../support/cli';
import { startLoopbackCluster } from '../support/loopback-cluster';

it("takes a host's files, checks for its release, and copies changes back", async () => {
  const site = await startLoopbackCluster({ nodes: { n1: 'CPUs=2 RealMemory=1000' } });
  onTestFinished(() => site.stop());
  const cluster = (...args: string[]) => slipway(['cluster', ...args, '--ssh-config', site.sshConfig]);
  const onHost = (name: string) => readFileSync(join(site.confDir, name), 'utf8');
  const dir = scratchFolder();
  const before = onHost('slurm.conf');
  await cluster('new', 'site', '--from', site.host, '--out', dir, '--slurm', '26.05');
  expect((await cluster('copy', dir, site.host)).stdout).toContain('has these files already');

  appendFileSync(join(dir, 'slurm.conf'), 'HealthCheckTimeout=5\n');
  expect((await cluster('check', dir)).status).toBe(0);
  expect((await cluster('check', dir, '--on', site.host, '--json')).json()).toMatchObject({
    release: nearestRelease(await site.run('sinfo', '--version')),
    diagnostics: expect.arrayContaining([expect.objectContaining({ code: 'newer-key', severity: 'error' })]),
  });
  expect(await cluster('copy', dir, site.host, '--write')).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('Nothing was copied'),
  });

  const prolog = (await cluster('prolog')).stdout;
  writeFileSync(join(dir, 'taskprolog.sh'), prolog);
  writeFileSync(join(dir, 'slurm.conf'), `${before}KillWait=5\n`);
  expect((await cluster('copy', dir, site.host)).stdout).toContain('\n+KillWait=5\n');
  expect(onHost('slurm.conf')).toBe(before);
  expect((await cluster('copy', dir, site.host, '--write')).status).toBe(0);
  expect(onHost('slurm.conf')).toBe(`${before}KillWait=5\n`);
  expect(
    readdirSync(site.confDir)
      .filter((name) => name.endsWith('.bak'))
      .map(onHost),
  ).toEqual([before]);
  expect(onHost('taskprolog.sh')).toBe(prolog);
  expect(statSync(join(site.confDir, 'taskprolog.sh')).mode & 0o777).toBe(0o755);
}, 120_000);

import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startLoopbackCluster } from '../../support/loopback-cluster';
import { type Bench, MOTION_BUDGET, count, row } from './bench';

const LOG = '[aria-label="Standard output"]';

export async function queue(bench: Bench, scale: number) {
  const jobs = 50_000 * scale;
  // No test cluster holds so many jobs, so squeue's answer is padded with made-up ones.
  const padding = `seq -f '@|9%.0f|PENDING|someone|all|1|N/A|0:00|1:00:00||Priority|sweep' ${jobs}`;
  bench.write('bin/squeue', `#!/bin/sh\n/usr/bin/squeue "$@"\ncase "$*" in *--me*) ;; *) ${padding} ;; esac\n`, 0o755);
  const cluster = await startLoopbackCluster({ sshd: { env: { PATH: `${bench.workspace}/bin:/usr/bin:/bin` } } });
  try {
    bench.sshConfig = cluster.sshConfig;
    const command = await bench.command(1, 'queue', cluster.host);
    const window = await bench.inWindow(async ({ page, goTo, time, scroll }) => {
      await goTo('Runs');
      const hosts = page.getByRole('combobox', { name: 'Also list the queue of' });
      const listed = await time(() => hosts.selectOption(cluster.host), `[aria-rowcount="${jobs + 1}"]`);
      await page.keyboard.press('F5');
      return { listed, scrolled: await scroll('[role=grid]', 900) };
    });
    row('List a queue', `${count(jobs)} jobs`, '', command, window?.listed);
    row('Scroll it during a refresh', `${count(jobs)} jobs`, MOTION_BUDGET, '', window?.scrolled);
  } finally {
    await cluster.stop();
  }
}

export async function log(bench: Bench, gigabytes: number) {
  const { id, dir } = await bench.json('run', bench.write('quiet.yaml', 'groups: [{executable: "true"}]'));
  const lines = Array.from({ length: 250_000 }, (_, i) => `${`step ${i} residual 1.0e-3`.padEnd(39)}\n`);
  const tenMegabytes = Buffer.from(lines.join(''));
  for (let i = 0; i < 100 * gigabytes; i++) appendFileSync(join(dir, 'stdout.log'), tenMegabytes);
  const command = await bench.command(1, 'logs', id);
  const window = await bench.inWindow(async ({ goTo, time, scroll }) => ({
    opened: await time(() => goTo('Runs'), LOG, 'residual'),
    scrolled: await scroll(LOG, -900),
  }));
  row('Print a log; open it', `${gigabytes} GB`, '', command, window?.opened);
  row('Scroll it', `${gigabytes} GB`, MOTION_BUDGET, '', window?.scrolled);
}

/** Follows a run that prints 100 lines a second. */
export async function memory(bench: Bench, minutes: number) {
  const script = 'while seq -f "step %g: residual 1.0e-3" 50; do sleep 0.5; done';
  const job = { time: '24:00:00', groups: [{ executable: 'sh', arguments: ['-c', script] }] };
  const { id } = await bench.json('run', bench.write('chatter.json', JSON.stringify(job)), '--detach');
  try {
    await bench.inWindow(async ({ app, goTo, shows }) => {
      await goTo('Runs');
      await shows(LOG, 'residual');
      for (let part = 1; part <= 6; part++) {
        await sleep(minutes * 10_000);
        const processes = await app.evaluate(({ app }) => app.getAppMetrics());
        const sizes = processes.map(({ type, memory }) => `${type} ${Math.round(memory.workingSetSize / 1024)} MiB`);
        row('Follow a run', `${(part * minutes) / 6} min`, 'flat', '', sizes.join(', '));
      }
    });
  } finally {
    await bench.json('cancel', id);
  }
}

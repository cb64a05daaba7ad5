// `npm run bench -- workbench` times start-up and the Barriers screen. With a number, it instead follows a busy run
// for that many minutes and reports the application's memory.
import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { median } from '../../main/compute/milliseconds';
import { execute } from '../support/loopback';
import { NO_DISPLAY, openWindow } from './window';

const dir = mkdtempSync(join(tmpdir(), 'slipway-bench-'));
const workspace = join(dir, 'workspace');
cpSync('resources/example', workspace, { recursive: true });

const row = (...cells: string[]) => console.log(`| ${cells.join(' | ')} |`);
const slipway = (...args: string[]) => execute(process.execPath, ['bin/slipway.js', '--workspace', workspace, ...args]);

async function timed(repeats: number, action: () => Promise<unknown>, after = async () => {}) {
  const times: number[] = [];
  while (times.length < repeats) {
    const began = performance.now();
    await action();
    times.push(performance.now() - began);
    await after();
  }
  return `${Math.round(median(times))} ms`;
}

/** Twenty chains of additions, side by side. */
function chains(dispatches: number) {
  const tensors = Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`t${i}`, { shape: [4] }]));
  const ops = Array.from({ length: dispatches }, (_, i) => `t${i % 20}`).map((t) => ({
    op: 'add',
    in: [t, t],
    out: t,
  }));
  return JSON.stringify({ tensors, ops }, null, 1);
}

async function speed() {
  const script = [
    'job',
    'script',
    join(workspace, 'jobs/hybrid.yaml'),
    '--cluster',
    join(workspace, 'clusters/aurora'),
  ];
  row('`slipway --help`', await timed(9, () => slipway('--help')));
  row('`slipway job script`', await timed(9, () => slipway(...script)));
  for (const count of [10_000, 100_000]) {
    const file = join(workspace, 'programs', `chains-${count}.json`);
    writeFileSync(file, chains(count));
    row(`\`slipway graph\`, ${count} dispatches`, await timed(1, () => slipway('graph', file)));
  }
  if (!process.env.DISPLAY) return console.error(NO_DISPLAY);

  let window;
  const launch = async () => {
    window = await openWindow(dir);
    await window.page.getByRole('textbox', { name: 'Script' }).waitFor();
  };
  row('Launch, until a job is placed and drawn', await timed(5, launch, () => window.app.close()));
  await launch();
  await window.goTo('Barriers');
  for (const count of [10_000, 100_000]) {
    const shown = await timed(1, async () => {
      await window.page.getByRole('option', { name: `chains-${count} Tensor` }).click();
      await window.page.getByRole('img', { name: `${count} dispatches` }).waitFor({ timeout: 120_000 });
    });
    row(`Open a program of ${count} dispatches`, shown);
    row('Scroll its timeline', await window.scroll('[role=application]', 120, 'scrollLeft'));
  }
  await window.app.close();
}

async function memory(minutes: number) {
  const job = join(dir, 'chatter.json');
  const script = 'while seq -f "step %g: residual 1.0e-3" 50; do sleep 0.5; done';
  writeFileSync(job, JSON.stringify({ time: '24:00:00', groups: [{ executable: 'sh', arguments: ['-c', script] }] }));
  const { id } = JSON.parse((await slipway('run', job, '--detach', '--json')).stdout);
  try {
    const { app, page, goTo } = await openWindow(dir);
    await goTo('Runs');
    await page.getByText('residual').first().waitFor();
    for (let part = 1; part <= 6; part++) {
      await sleep(minutes * 10_000);
      const processes = await app.evaluate(({ app }) => app.getAppMetrics());
      const sizes = processes.map(({ type, memory }) => `${type} ${Math.round(memory.workingSetSize / 1024)}`);
      row(`Resident MiB after ${(part * minutes) / 6} min of following`, sizes.join(', '));
    }
    await app.close();
  } finally {
    await slipway('cancel', id);
  }
}

try {
  row('Action', 'Measured');
  row('---', '---');
  const minutes = Number(process.argv[2]);
  await (minutes ? memory(minutes) : speed());
} finally {
  rmSync(dir, { recursive: true });
}

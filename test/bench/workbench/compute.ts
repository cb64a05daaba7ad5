import { appendFileSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { formatDuration } from '../../../main/support/units';
import { type Bench, MOTION_BUDGET, count, row } from './bench';
import type { Window } from './window';

const GLOBE = '[aria-label=Owners] [role=application]';
const GRAPHS: Record<number, { grid: string; level: string }> = {
  1: { grid: '256x512', level: '6' },
  10: { grid: '810x1620', level: '8' },
};

/** A band matrix with a dominant diagonal, whose entries have all 17 digits. */
function writeMatrix(bench: Bench, rows: number) {
  const band = 16;
  const values = Array.from({ length: 1009 }, (_, i) => Math.sin(i + 1).toExponential(16));
  const header = `%%MatrixMarket matrix coordinate real symmetric\n${rows} ${rows} ${band * (rows - (band - 1) / 2)}\n`;
  const path = bench.write('jobs/A.mtx', header);
  for (let row = 1, text = ''; row <= rows; row++) {
    for (let column = Math.max(1, row - band + 1); column < row; column++) {
      text += `${row} ${column} ${values[(7 * row + column) % values.length]}\n`;
    }
    text += `${row} ${row} ${2 * band}\n`;
    if (row % 1000 > 0 && row < rows) continue;
    appendFileSync(path, text);
    text = '';
  }
  return path;
}

export async function read(bench: Bench, scale: number) {
  const path = writeMatrix(bench, 85_000 * scale);
  const megabytes = statSync(path).size / 1e6;
  const figure = (wholeMs: number, { readMs }: { readMs: number }) =>
    `${Math.round((1000 * megabytes) / readMs)} MB/s; solved in ${formatDuration(wholeMs)}`;
  const began = performance.now();
  const summary = await bench.json('solve', path);
  const command = figure(performance.now() - began, summary);
  bench.write('jobs/read.yaml', 'groups: [{nodes: 1, workload: {kind: solve, matrix: A.mtx}}]');
  const window = await bench.inWindow(async ({ page, choose, shows, time }) => {
    await choose('read');
    await shows('[aria-label=Placement]', '1 rank ');
    const shown = await time(() => page.keyboard.press('Control+Enter'), 'h2[title=read] + *', 'Completed');
    const [{ dir }] = await bench.json('runs');
    return figure(shown, JSON.parse(readFileSync(join(dir, 'run.json'), 'utf8')).summary);
  });
  row('Read Matrix Market', `${Math.round(megabytes)} MB`, '150 MB/s', command, window);
}

/** The screen opens on the full size, so a larger one is typed in. */
async function showGraphs({ page, goTo, time, shows }: Window, scale: number) {
  const opened = await time(() => goTo('Partitions'), GLOBE);
  await shows('[aria-label="Load per part"]', 'iB');
  if (scale === 1) return opened;
  const { grid, level } = GRAPHS[scale];
  const settled = 'main:not(:has([aria-busy=true]))';
  await page.getByLabel('Mesh level').fill(level);
  await page.keyboard.press('Enter');
  await shows(`${settled} dd`, '655,362');
  await shows('[aria-label="Load per part"]', 'iB');
  await page.getByLabel('Grid').fill(grid);
  return time(() => page.keyboard.press('Enter'), `${settled} dd`, '1,312,200');
}

export async function partition(bench: Bench, scale: number) {
  const { grid, level } = GRAPHS[scale];
  const size = `${grid.replace('x', ' × ')}, level ${level}`;
  const command = await bench.command(scale > 1 ? 1 : 3, 'partition', '--grid', grid, '--level', level, '--parts', '8');
  const window = await bench.inWindow(async (window) => {
    const built = await showGraphs(window, scale);
    await window.shows('[aria-label="Load per part"]', 'iB');
    const turns = [];
    for (const [width, height] of [
      [1280, 720],
      [2560, 1440],
    ]) {
      const shown = await window.resize(width, height);
      turns.push([`Level ${level}, in ${shown}`, MOTION_BUDGET, '', await window.drag(GLOBE)]);
    }
    return { built, turns };
  });
  row('Build and partition graphs', size, 1000 * scale, command, window?.built);
  for (const turn of window?.turns ?? []) row('Turn the globe', ...turn);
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

export async function plan(bench: Bench, scale: number) {
  const dispatches = 10_000 * scale;
  const file = bench.write('programs/chains.json', chains(dispatches));
  const { planningMs } = await bench.json('graph', file);
  const whole = await bench.command(scale > 1 ? 1 : 3, 'graph', file);
  const window = await bench.inWindow(async ({ goTo, shows, time, choose, scroll }) => {
    await goTo('Barriers');
    await shows('[aria-label=Hazards]');
    const opened = await time(() => choose('chains'), 'canvas', `${dispatches} dispatches`);
    return { opened, scrolled: await scroll('[role=application]', 120, 'scrollLeft') };
  });
  row('Plan dispatches', count(dispatches), 200 * scale, planningMs, '');
  row('Read, plan and run or draw them', count(dispatches), '', whole, window?.opened);
  row('Scroll them', count(dispatches), MOTION_BUDGET, '', window?.scrolled);
}

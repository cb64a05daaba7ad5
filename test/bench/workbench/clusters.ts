import { dirname } from 'node:path';
import { generatedSite } from '../generated-site';
import { type Bench, count, medianOf, row } from './bench';
import type { Window } from './window';

const SUMMARY = '[aria-label=Problems] [role=status]';

function writeSite(bench: Bench, name: string, nodes: number, perLine: number) {
  const files = Object.entries(generatedSite(nodes, perLine));
  return dirname(files.map(([file, text]) => bench.write(`clusters/${name}/${file}`, text))[0]);
}

async function open({ goTo, shows, time, choose }: Window, name: string) {
  await goTo('Clusters');
  await shows(SUMMARY);
  return time(() => choose(name), '[aria-label=Partitions] canvas', 'gpu · ');
}

export async function check(bench: Bench, scale: number) {
  const nodes = 20_000 * scale;
  for (const perLine of [50, 1]) {
    const name = `site-${perLine}`;
    const dir = writeSite(bench, name, nodes, perLine);
    const command = await bench.command(3, 'cluster', 'check', dir);
    const window = await bench.inWindow((window) => open(window, name));
    row('Check a configuration', `${count(nodes)} nodes, ${perLine} a line`, 500 * scale, command, window);
  }
}

export async function edit(bench: Bench, scale: number) {
  const nodes = 100 * scale;
  writeSite(bench, 'site', nodes, 1);
  const typed = await bench.inWindow(async (window) => {
    const { page, time } = window;
    await open(window, 'site');
    await page.getByRole('textbox', { name: 'Configuration text' }).press('Control+Home');
    await page.keyboard.press('Enter');
    await page.keyboard.press('ArrowUp');
    return medianOf(9, async () => {
      const broken = await time(() => page.keyboard.press('='), SUMMARY, '1 error,');
      await time(() => page.keyboard.press('Backspace'), SUMMARY, '0 errors');
      return broken;
    });
  });
  row('An edit to its diagnostics', `${count(nodes)} nodes, 1 a line`, 50 * scale, '', typed);
}

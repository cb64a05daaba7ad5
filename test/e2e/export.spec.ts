import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, type Window } from '../support/app';

const MARKUP = '<b>bold</b>';

async function exported(window: Window, what: string) {
  const path = join(window.workspace, `exported ${what}`);
  await window.chooseInDialogs(path);
  await window.page.getByRole('button', { name: `Export ${what}` }).press('Enter');
  await expect(window.page.getByText(`Saved ${path}`)).toBeVisible();
  return readFileSync(path);
}

test('names and logs stay text, and numbers stay numbers, on the screen and in exported files', async ({ launch }) => {
  const window = await launch();
  const { page, workspace } = window;
  await page.getByLabel('Job name').fill(`=cmd()${MARKUP}`);
  await page.getByLabel('Arguments').first().fill(`report.sh '${MARKUP}'`);
  await expect(page.getByText('5 ranks on 2 nodes')).toBeVisible();
  const placement = String(await exported(window, 'Placement'));
  expect(placement).toMatch(/^<svg .*aurora0 · 4 ranks.*<\/tspan>ocean<\/text>/s);
  expect(placement).not.toContain('var(--');

  await page.getByRole('button', { name: 'Run here' }).click();
  await expect(page.getByText(`rank 2 (ocean, ${MARKUP})`)).toBeVisible();
  await expect(page.getByRole('gridcell', { name: `=cmd()${MARKUP}` })).toBeVisible();
  expect(String(await exported(window, 'Runs'))).toContain(`Name,State,Where,When\n'=cmd()${MARKUP},`);

  const conf = join(workspace, 'clusters/aurora/slurm.conf');
  appendFileSync(conf, `NodeName=${MARKUP} RealMemroy=100 Sockets=1\n`);
  writeFileSync(conf, readFileSync(conf, 'utf8').replaceAll('\n', '\r\n'));
  await window.goTo('Clusters');
  await page.getByRole('textbox', { name: 'Configuration text' }).press('Control+End');
  await page.keyboard.press('ArrowUp');
  await expect(page.getByRole('heading', { name: `Node ${MARKUP}` })).toBeVisible();
  await expect(page.locator('.cm-lintRange-error')).toHaveText('RealMemroy=100');
  expect((await exported(window, 'Partitions')).toString('latin1', 1, 4)).toBe('PNG');

  const program = 'tensors:\n  a: { shape: [1] }\nops:\n  - { op: fill, out: a, value: -2.5 }\n';
  writeFileSync(join(workspace, 'programs/view-of-view.yaml'), program);
  await window.goTo('Barriers');
  await page.getByRole('button', { name: 'Run and time' }).click();
  await page.getByRole('tab', { name: 'Values' }).click();
  await expect(page.getByRole('cell', { name: '-2.5' })).toBeVisible();
  expect(String(await exported(window, 'Values'))).toContain('\na,1,-2.5\n');
});

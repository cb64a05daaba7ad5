import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectToFit, test } from '../support/app';

const slipway = (workspace, ...args) =>
  execFileSync(process.execPath, ['bin/slipway.js', ...args, '--workspace', workspace, '--device', 'cpu'], {
    stdio: 'pipe',
  });
const stat = (page, label) => page.locator('dt', { hasText: label }).locator('+ dd');
const pixels = (canvas) => canvas.evaluate((element) => element.toDataURL());

test('compares partitions, follows one part and reads an owner file', async ({ launch, scratch }) => {
  const window = await launch();
  const { page } = window;
  await window.goTo('Partitions');
  const loads = page.getByRole('grid', { name: 'Load per part' });
  await expect(stat(page, 'Processor halo')).toHaveText('3,384 rows');
  await expect(page.getByRole('row', { name: /Lat-lon/ })).toContainText('+41.3%');
  await expect(loads.getByRole('row').nth(1)).toContainText(/[GM]iB/, { timeout: 60_000 });
  await window.inspect('partitions');

  const globe = page.getByRole('application', { name: /coloured by owner/ });
  const before = await pixels(globe.locator('canvas'));
  await globe.press('ArrowRight');
  await expect.poll(() => pixels(globe.locator('canvas'))).not.toBe(before);
  await globe.click();
  await expect(page.getByText(/the halo of part \d/)).toBeVisible();
  await expect(loads.getByRole('row', { selected: true })).toHaveCount(1);

  await page.getByLabel('Mesh level').fill('2');
  await page.getByLabel('Grid', { exact: true }).fill('32x64');
  await page.getByLabel('Parts', { exact: true }).fill('200');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('alert')).toContainText('cannot be cut into 200 parts. Choose 1 to 162');

  writeFileSync(join(scratch, 'owners.txt'), Array.from({ length: 162 }, (_, node) => node % 3).join('\n'));
  await window.chooseInDialogs(join(scratch, 'owners.txt'));
  await page.getByRole('button', { name: 'Owner file' }).click();
  await expect(loads.getByRole('row')).toHaveCount(4);
  await expect(page.getByRole('table', { name: 'Methods side by side' }).getByRole('row')).toHaveCount(5);
});

test("shows a training run's partitions, and plays a simulation", async ({ launch, scratch }) => {
  const workspace = join(scratch, 'workspace');
  const small = ['data.angular_resolution=7.5', 'data.mesh_level=3', 'model.hidden_dim=64', 'model.processor_layers=3'];
  slipway(
    workspace,
    'train',
    ...small,
    'data.dummy_data=true',
    '--steps',
    '2',
    '--processes',
    '3',
    '--precision',
    'float64',
  );
  slipway(workspace, 'simulate', '--grid', '64x128', '--dt', '600', '--steps', '864', '--frames', '6');
  const window = await launch({ workspace });
  const { page } = window;

  await window.goTo('Partitions');
  await page.getByRole('option', { name: /train/ }).click();
  await expect(stat(page, 'Mesh nodes')).toHaveText('642');
  await expect(stat(page, 'Completed')).toHaveText('Step 2 of 2');
  await expect(page.getByRole('grid', { name: 'Load per part' }).getByRole('row')).toHaveCount(4);
  const first = page.getByRole('grid', { name: 'Load per part' }).getByRole('row').nth(1);
  await expect(first.getByText(/MiB/)).toHaveCount(2);
  await expectToFit(page.getByRole('grid', { name: 'Load per part' }));
  const [planned, measured] = (await first.getByText(/MiB/).allTextContents()).map(parseFloat);
  expect(Math.abs(measured / planned - 1)).toBeLessThan(0.1);
  await page.getByRole('radio', { name: 'Map' }).click();
  await page.getByRole('grid', { name: 'Load per part' }).getByRole('row').nth(3).click();
  await window.inspect('partitions-run');

  await window.goTo('Runs');
  await page.getByText('simulate', { exact: true }).first().click();
  await expect(page.getByRole('heading', { name: 'Vorticity at 144 h' })).toBeVisible();
  const field = page.getByRole('img', { name: /Vorticity \(1\/s\) on a globe/ });
  const last = await pixels(field);
  await window.inspect('simulation');
  await page.getByRole('slider', { name: 'Time' }).press('Home');
  await expect(page.getByRole('heading', { name: 'Vorticity at 0 h' })).toBeVisible();
  await expect.poll(() => pixels(field)).not.toBe(last);
  await page.getByRole('button', { name: 'Play' }).click();
  await expect(stat(page, /^Step$/)).not.toHaveText(/^0 of/);
});

import { execFileSync } from 'node:child_process';
import { expect, test } from '../support/app';

test('the example solves show their solutions, matrices and hierarchies', async ({ launch, scratch }) => {
  test.setTimeout(120_000);
  for (const name of ['kalman', 'poisson']) {
    const command = ['bin/slipway.js', '--workspace', scratch, 'run', `resources/example/jobs/${name}.yaml`];
    execFileSync(process.execPath, command, { stdio: 'pipe' });
  }
  const window = await launch({ workspace: scratch });
  const { page } = window;
  await window.goTo('Runs');
  await page.getByText('poisson', { exact: true }).first().click();
  await expect(page.getByRole('img', { name: /a column of cells for each block/ })).toBeVisible();
  await expect(page.getByText('The first 16 of 64 blocks of size 64')).toBeVisible();
  await expect(page.getByText(/^\d\.\de-1[67]$/)).toBeVisible();
  await window.inspect('solver-poisson');

  await page.getByText('kalman', { exact: true }).first().click();
  await expect(page.getByText('± 2 standard deviations')).toBeVisible();
  await page.getByRole('radio', { name: 'Levels' }).click();
  await expect(page.getByLabel('Time per level').getByText('level 1')).toBeVisible();
  await window.inspect('solver-kalman');

  await page.getByRole('main').getByRole('button', { name: 'Partitions' }).click();
  await expect(page.getByText(/for 400 blocks/)).toBeVisible();
  await page.getByRole('option', { name: 'Solver' }).click();
  await expect(page.getByLabel('Levels', { exact: true }).getByRole('row', { name: '1 50 7 6 8' })).toBeVisible();
  await page.getByLabel('Partitions', { exact: true }).and(page.getByRole('spinbutton')).fill('3');
  await expect(page.getByRole('img', { name: '3 levels of chains and separators' })).toBeVisible();
  await window.inspect('solver-hierarchy');
});

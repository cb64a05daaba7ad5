import { execFileSync, spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, expectToFit, test } from '../support/app';
import { encodeNpz } from '../support/arrays';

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

test('a batch lists its systems, and says why one failed', async ({ launch, scratch }) => {
  const diagonal = { shape: [2, 2, 1, 1], values: Float64Array.of(4, 4, 4, -4) };
  const lower = { shape: [2, 1, 1, 1], values: Float64Array.of(1, 1) };
  const rhs = { shape: [2, 2], values: new Float64Array(4).fill(1.5e-40) };
  writeFileSync(join(scratch, 'batch.npz'), encodeNpz({ diagonal, lower, rhs }));
  spawnSync(process.execPath, ['bin/slipway.js', '--workspace', scratch, 'solve', join(scratch, 'batch.npz')]);
  const window = await launch({ workspace: scratch });
  const { page } = window;
  await window.goTo('Runs');
  await page.getByRole('img', { name: 'x against Row' }).hover();
  await expect(page.getByText('3e-41', { exact: true })).toBeVisible();
  await page.getByRole('radio', { name: 'Systems' }).click();
  await page.getByRole('row', { name: '2 not positive definite' }).click();
  await expect(page.getByText('System 2 of 2 in batch.npz is not positive definite')).toBeVisible();
  await expectToFit(page.getByRole('grid', { name: 'Systems' }));
  await window.inspect('solver-batch');
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '../support/app';
import { TINY_TRAINING } from '../support/runs';

test('a sweep lists its points, overlays their losses and opens each one', async ({ launch }) => {
  const window = await launch();
  const { page } = window;
  const overrides = [...TINY_TRAINING, 'model.hidden_dim={{width}}'];
  const job = { sweep: { width: [8, 16] }, groups: [{ workload: { kind: 'train', steps: 5, overrides } }] };
  writeFileSync(join(window.workspace, 'jobs/widths.json'), JSON.stringify(job));
  await window.goTo('Runs');
  await window.goTo('Jobs');
  await page.getByRole('option', { name: 'widths' }).click();
  await expect(page.getByLabel('Sweep')).toHaveValue('width=8,16');
  await page.getByRole('button', { name: 'Run here' }).click();

  const points = page.getByRole('grid', { name: 'Points' });
  await expect(points.getByRole('row', { name: /^1 16 Completed \d/ })).toBeVisible({ timeout: 60_000 });
  await expect(page.getByRole('group', { name: 'Loss' })).toContainText(/width=8.*width=16/);
  await window.inspect('sweep');

  await points.press('ArrowDown');
  await points.press('Enter');
  const parameters = page.locator('div:has(> dt:text-is("Parameters"))');
  await expect(parameters).toHaveAttribute('title', '3 layers of width 16');
  await page.getByRole('combobox', { name: 'Point' }).selectOption('Point 0: width=8');
  await expect(parameters).toHaveAttribute('title', '3 layers of width 8');

  await page.getByRole('button', { name: 'Barriers of point 0' }).click();
  await expect(page.getByRole('option', { name: /Point 0/, selected: true })).toBeVisible();
  await expect(page.getByRole('tab', { name: 'Ranks' })).toBeVisible();
  await window.goTo('Runs');
  await page.getByRole('button', { name: 'Partitions of point 0' }).click();
  await expect(page.getByRole('option', { name: /Point 0/, selected: true })).toBeVisible();
  await expect(page.getByText('Step 5 of 5')).toBeVisible();
  await expect(page.getByRole('group', { name: 'Processor traffic' })).toContainText('One part exchanges nothing');
});

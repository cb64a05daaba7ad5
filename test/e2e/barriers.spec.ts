import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '../support/app';

const stat = (page, label) => page.locator('dt', { hasText: new RegExp(`^${label}$`) }).locator('+ dd');

test('a program is planned as it is edited, each barrier is explained, and an unsafe plan never runs', async ({
  launch,
  scratch,
}) => {
  const window = await launch();
  const { page } = window;
  await window.goTo('Barriers');
  await expect(stat(page, 'Barriers')).toHaveText('3');
  await expect(stat(page, 'Fewest possible')).toHaveText('3');
  const hazards = page.getByRole('region', { name: 'Hazards' });
  await expect(hazards).toContainText(/Write after write\s*48 B of t1/);

  await page.getByRole('application').press('ArrowRight');
  await page.getByRole('application').press('ArrowRight');
  await expect(hazards).toContainText('Barrier between levels 1 and 2');
  await expect(hazards).toContainText(/reads\s*t1 \[2 × 3 × 4\] → .*t2 .* → .*t3 \[3 × 4 × 2\]/);
  await window.inspect('barriers');

  await page.getByRole('radio', { name: 'Per view' }).click();
  await expect(hazards).toContainText('No barrier covers it');
  await expect(page.getByRole('button', { name: 'Run and time' })).toBeDisabled();
  await window.inspect('barriers-missed');

  await page.getByRole('radio', { name: 'Levelled' }).click();
  const editor = page.getByRole('textbox', { name: 'Tensor program' });
  await editor.press('Control+End');
  await page.keyboard.insertText('  - { op: mul, in: [b, b], out: a }');
  await expect(stat(page, 'Barriers')).toHaveText('4');
  await page.getByRole('button', { name: 'Run and time' }).click();
  await expect(page.getByRole('table', { name: 'Values' })).toContainText('4, 4, 16, 16');

  const trace = join(scratch, 'trace.json');
  await window.chooseInDialogs(trace);
  await page.getByRole('button', { name: 'Trace' }).click();
  await expect(page.getByText(`Saved ${trace}`)).toBeVisible();
  expect(JSON.parse(readFileSync(trace, 'utf8')).traceEvents.some(({ name }) => name === 'mul')).toBe(true);

  const file = join(window.workspace, 'programs', 'view-of-view.yaml');
  writeFileSync(file, '# changed elsewhere\n');
  await editor.press('Control+s');
  await page.getByRole('button', { name: 'Overwrite' }).click();
  await expect.poll(() => readFileSync(file, 'utf8')).toContain('op: mul');

  await page.getByRole('option', { name: 'pooled-memory' }).click();
  await page.getByRole('tab', { name: 'Memory' }).click();
  await expect(page.getByRole('heading', { name: /^Arena of/ })).toBeVisible();
  await window.inspect('barriers-memory');
});

test('a training run shows the ordering edges that keep recomputation late', async ({ launch, scratch }) => {
  const workspace = join(scratch, 'trained');
  const sizes = ['data.angular_resolution=22.5', 'data.mesh_level=1', 'model.hidden_dim=16'];
  const options = ['model.recompute=true', '--steps=2', '--device=cpu', `--workspace=${workspace}`];
  execFileSync(process.execPath, ['bin/slipway.js', 'train', ...sizes, ...options]);
  const window = await launch({ workspace });
  const { page } = window;
  await window.goTo('Barriers');
  await page.getByRole('tab', { name: 'Ordering edges' }).click();
  const hazards = page.getByRole('region', { name: 'Hazards' });
  await expect(hazards).toContainText(/Ordering edge\s*recomputed late/);
  await window.inspect('barriers-ordering');

  await hazards.getByRole('button').nth(1).click();
  await expect(hazards).toContainText(/Read after write/);
  await expect(hazards).toContainText('recomputed late');
});

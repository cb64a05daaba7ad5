import { execFileSync } from 'node:child_process';
import { expect, test } from '../support/app';

const SMALL = [
  'data.angular_resolution=11.25',
  'data.mesh_level=2',
  'data.num_examples=50',
  'data.num_epochs=3',
  'data.num_eval=2',
  'model.hidden_dim=32',
  'model.processor_layers=3',
  'lr=3e-3',
];

test('a training run shows its losses and forecast, and runs both experiments', async ({ launch, scratch }) => {
  test.setTimeout(180_000);
  execFileSync(process.execPath, ['bin/slipway.js', '--workspace', scratch, 'train', ...SMALL, '--detach']);
  const window = await launch({ workspace: scratch });
  const { page } = window;
  await window.goTo('Runs');
  await page
    .getByRole('grid', { name: 'Runs' })
    .getByText(/^train/)
    .click();

  const patient = { timeout: 90_000 };
  await expect(page.getByRole('region', { name: 'Forecast after 150 training steps' })).toBeVisible(patient);
  await expect(page.getByText('Copying the input')).toBeVisible();
  await expect(page.getByText('Roll-out loss')).toBeVisible(patient);
  await page.getByRole('slider', { name: 'Time' }).press('ArrowRight');
  await expect(page.getByText('2 h ahead')).toBeVisible();
  await page.getByRole('radio', { name: 'Geopotential' }).click();
  await expect(page.getByRole('img', { name: /Geopotential \(m²\/s²\) on a map/ })).toHaveCount(3);
  await window.inspect('training');

  await page.setViewportSize({ width: 2560, height: 1440 });
  const [map, colourBar] = await page.getByRole('group', { name: 'Truth' }).getByRole('img').all();
  // The map is twice as wide as high, and what its canvas has beyond that parts it from the colour bar.
  const spare = async () => {
    const [{ y, width }, bar] = [(await map.boundingBox())!, (await colourBar.boundingBox())!];
    return Math.abs(bar.y - y - width / 2);
  };
  await expect.poll(spare).toBeLessThan(30);
  await page.setViewportSize({ width: 1280, height: 720 });

  await page.getByRole('radio', { name: 'Epochs' }).click();
  await expect(page.getByLabel('Losses by epoch').getByText('150', { exact: true })).toBeVisible();

  await page.getByRole('radio', { name: 'Experiments' }).click();
  await page.getByRole('button', { name: 'Plan memory' }).click();
  await page.getByRole('button', { name: 'Compare losses' }).click();
  await expect(page.getByText(/each of 16 needs at most/)).toBeVisible(patient);
  await expect(page.getByText(/largest relative difference from one partition is \d/)).toBeVisible(patient);
  await expect(page.getByText('8 partitions', { exact: true })).toBeVisible();
  await window.inspect('training-experiments');

  await page.getByRole('radio', { name: 'Loss and forecast' }).click();
  await page
    .getByText('train P=8', { exact: true })
    .first()
    .click({ modifiers: ['Control'] });
  await expect(
    page
      .getByRole('group', { name: 'Loss', exact: true })
      .getByText(/train P=8 \d{8}-/)
      .first(),
  ).toBeVisible();
});

import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '../support/app';

test('the example job is drawn, edited in the form, undone, saved and run', async ({ launch }) => {
  const window = await launch();
  const { page } = window;
  const file = join(window.workspace, 'jobs/hybrid.yaml');
  const original = readFileSync(file, 'utf8');
  const ocean = page.getByRole('group', { name: 'Group 1' });
  const processes = ocean.getByLabel('Processes');

  await page.getByLabel('Place on').selectOption('Cluster aurora');
  await expect(page.getByText('5 ranks on 2 nodes: 14 of 24 cores')).toBeVisible();
  await expect(page.getByRole('textbox', { name: 'Script' })).toContainText('#SBATCH --ntasks=4');
  await page.locator('[data-part="core 2"]').first().hover();
  await expect(page.getByRole('tooltip')).toContainText('OMP_NUM_THREADS=2');
  await window.inspect('jobs');

  await processes.fill('900');
  await expect(page.getByRole('list', { name: 'Findings' })).toContainText('can never fit on aurora');
  await window.inspect('jobs-unfit');
  await page.getByRole('button', { name: /^Set processes to/ }).click();
  await expect(processes).not.toHaveValue('900');
  await page.keyboard.press('Control+z');
  await expect(processes).toHaveValue('900');
  await page.getByRole('button', { name: 'Undo' }).click();
  await expect(processes).toHaveValue('4');

  await processes.fill('3');
  await ocean.getByLabel('Arguments').clear();
  await ocean.getByLabel('Arguments').pressSequentially(`report.sh '<b>south sea</b>'`);
  await expect(page.getByText('4 ranks on 2 nodes')).toBeVisible();
  await page.keyboard.press('Control+s');
  await expect
    .poll(() => readFileSync(file, 'utf8'))
    .toBe(original.replace('processes: 4', 'processes: 3').replace('north sea', '<b>south sea</b>'));

  await page.getByRole('tab', { name: 'Ranks' }).click();
  await expect(page.getByRole('row').filter({ hasText: 'writer' })).toContainText('0 1 2 3 4 5');

  await page.getByRole('button', { name: 'Run here' }).click();
  await expect(page.getByText('rank 2 (ocean, <b>south sea</b>)')).toBeVisible();
});

test('while a job opens, the one before it cannot be run in its place', async ({ launch }) => {
  const { page } = await launch();
  await expect(page.getByLabel('Job name')).toHaveValue('hybrid');
  const wasDisabled = await page.getByRole('option', { name: 'kalman' }).evaluate(async (option: HTMLElement) => {
    option.click();
    await Promise.resolve();
    return document.querySelector<HTMLButtonElement>('button.primary')!.disabled;
  });
  expect(wasDisabled).toBe(true);
  await page.getByRole('button', { name: 'Run here' }).click();
  await expect(page.getByRole('row', { selected: true })).toContainText('kalman');
});

test('overrides have a line each, and a large job lists its ranks a page at a time', async ({ launch }) => {
  const window = await launch();
  const { page } = window;
  const file = join(window.workspace, 'jobs/train.yaml');
  const original = readFileSync(file, 'utf8');
  await page.getByRole('option', { name: 'train', exact: true }).click();
  const overrides = page.getByLabel('Overrides');
  await expect(overrides).toHaveValue(/\nlr_milestones=\[6, 8, 9\]\ngamma=0.3$/);
  await overrides.press('Control+End');
  await page.keyboard.insertText('\n\n data.num_eval=2');
  await page.keyboard.press('Control+s');
  await expect.poll(() => readFileSync(file, 'utf8')).toBe(`${original}        - data.num_eval=2\n`);

  appendFileSync(
    join(window.workspace, 'clusters/aurora/slurm.conf'),
    'NodeName=x[1-200] CPUs=64\nPartitionName=x Nodes=x[1-200]\n',
  );
  await page.getByRole('option', { name: 'hybrid' }).click();
  await expect(page.getByLabel('Job name')).toHaveValue('hybrid');
  await page.getByRole('group', { name: 'Group 1' }).getByLabel('Cores each').fill('1');
  await page.getByRole('group', { name: 'Group 1' }).getByLabel('Processes').fill('10002');
  await page.getByRole('tab', { name: 'Ranks' }).click();
  await page.getByLabel('Show').selectOption('ranks 10,000 to 10,002');
  await expect(page.getByRole('row', { name: /^1000\d/ })).toHaveText([/^10000ocean/, /^10001ocean/, /^10002writer/]);
});

test('templates, imports, workload forms and errors in the text', async ({ launch, scratch }) => {
  const window = await launch();
  const { page } = window;
  const dialog = page.getByRole('dialog');
  const findings = page.getByRole('list', { name: 'Findings' });

  await page.getByRole('button', { name: 'New job' }).click();
  await dialog.getByLabel('Start from').selectOption('ve-hybrid');
  await window.inspect('jobs-new');
  await dialog.getByRole('button', { name: 'Create' }).click();
  await expect(page.getByText('33 ranks on')).toBeVisible();
  await window.inspect('jobs-vector-engines');

  await page.getByRole('tab', { name: 'YAML' }).click();
  await page.getByRole('textbox', { name: 'Job file' }).click();
  await page.keyboard.press('Control+End');
  await page.keyboard.insertText('acount: x');
  await expect(findings).toContainText('Did you mean "account"?');
  await page.getByRole('tab', { name: 'Form' }).click();

  writeFileSync(join(scratch, 'old.sbatch'), '#!/bin/bash\n#SBATCH -c 1 --mail-type=END\nhostname\n');
  await window.chooseInDialogs(join(scratch, 'old.sbatch'));
  await page.getByRole('button', { name: 'Import an sbatch script' }).click();
  await dialog.getByRole('button', { name: 'Create' }).click();
  await expect(page.getByLabel('More sbatch options')).toHaveValue('--mail-type=END');
  await expect(page.getByRole('option', { name: 've-hybrid unsaved' })).toBeVisible();

  await page.getByLabel('What the group runs').selectOption('solve');
  await expect(findings).toContainText('matrix is missing');
  await page.getByLabel('Matrix').fill('A.mtx');
  await expect(page.getByText('1 rank on 1 node')).toBeVisible();
  await window.inspect('jobs-workload');
});

import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '../support/app';
import { execute } from '../support/loopback';
import { startLoopbackCluster } from '../support/loopback-cluster';

function starter(scratch: string, ...common: string[]) {
  return async (name: string, script: string, keys = {}, ...options: string[]) => {
    const file = join(scratch, 'job.json');
    writeFileSync(file, JSON.stringify({ name, ...keys, groups: [{ executable: 'sh', arguments: ['-c', script] }] }));
    await execute(process.execPath, ['bin/slipway.js', 'run', file, '--detach', ...common, ...options]);
  };
}

test('a run from the command line appears, shows its log live, and is searched, cancelled and deleted', async ({
  launch,
  scratch,
}) => {
  const window = await launch();
  const { page } = window;
  const state = page.getByRole('status', { name: 'State of the run' });
  const log = page.getByRole('region', { name: 'Standard output' });
  await window.goTo('Runs');
  await expect(page.getByText('Nothing has run yet')).toBeVisible();

  const script = 'seq -f "step %g" 200000; until [ -e go ]; do sleep 0.05; done; echo "<b>done</b>"; sleep 600';
  await starter(scratch, '--workspace', window.workspace)('<i>ocean</i>', script);
  await expect(page.getByRole('heading', { name: '<i>ocean</i>' })).toBeVisible();
  await expect(log.getByText('step 200000')).toBeInViewport();
  writeFileSync(join(scratch, 'go'), '');
  await expect(log.getByText('<b>done</b>')).toBeInViewport();

  await page.getByRole('searchbox', { name: 'Find in the log' }).fill('STEP 77777');
  await page.keyboard.press('Enter');
  await expect(log.locator('mark')).toBeInViewport();
  await window.inspect('runs-log');
  await log.hover();
  for (let turn = 0; turn < 8; turn++) {
    await page.mouse.wheel(0, -18 * 1000);
    await expect(log.getByText(`step ${77777 - 1000 * (turn + 1)}`)).toBeInViewport();
  }

  await page.getByRole('button', { name: 'Cancel', exact: true }).click();
  await expect(page.getByRole('dialog').getByRole('button')).toHaveText(['Let it run', 'Cancel the run']);
  await page.getByRole('button', { name: 'Cancel the run' }).click();
  await expect(state).toHaveText('Cancelled');
  await page.getByRole('button', { name: 'Delete the run' }).click();
  await page.getByRole('button', { name: 'Delete', exact: true }).click();
  await expect(page.getByText('Nothing has run yet')).toBeVisible();
});

test('a run that ends is announced on any screen, and by the system when the window is behind', async ({
  launch,
  scratch,
}) => {
  const { app, page, workspace } = await launch();
  await app.evaluate(({ BrowserWindow, Notification }) => {
    BrowserWindow.getAllWindows()[0].isFocused = () => false;
    Notification.prototype.show = function () {
      (globalThis as any).shown = [this.title, this.body];
    };
  });
  await starter(scratch, '--workspace', workspace)('ocean', 'sleep 3; exit 4');
  await expect(page.getByText('ocean: failed')).toBeVisible();
  await expect
    .poll(() => app.evaluate(() => (globalThis as any).shown))
    .toEqual(['ocean: failed', 'It ended with exit status 4.']);
  await page.getByRole('button', { name: 'Show', exact: true }).click();
  await expect(page.getByRole('status', { name: 'State of the run' })).toHaveText('Failed');
});

test("a restarted window finds a remote run, says why it waits, and lists the host's queue", async ({
  launch,
  scratch,
}) => {
  const cluster = await startLoopbackCluster();
  try {
    const workspace = join(scratch, 'workspace');
    const start = starter(scratch, '--workspace', workspace, '--ssh-config', cluster.sshConfig);
    await start('coupled', 'echo from the cluster', { sbatch: ['--hold'] }, '--on', cluster.host);
    await cluster.run('sbatch', '--job-name=neighbour', '--begin=now+1hour', '--wrap=true');
    const window = await launch({ workspace, sshConfig: cluster.sshConfig });
    const { page } = window;
    await window.goTo('Runs');
    await expect(page.getByText('You have put it on hold')).toBeVisible();
    await page.getByRole('combobox', { name: 'Also list the queue of' }).selectOption(cluster.host);
    await expect(page.getByRole('row')).toHaveText([/Name/, /coupled/, /neighbour/]);
    await window.inspect('runs-pending');

    await page.getByRole('button', { name: 'Release' }).click();
    await expect(page.getByRole('status', { name: 'State of the run' })).toHaveText('Completed', { timeout: 60_000 });
    await expect(page.getByText('from the cluster')).toBeVisible();
    await page.getByRole('row', { name: /neighbour/ }).click();
    await expect(page.getByText('earliest start time')).toBeVisible();
  } finally {
    await cluster.stop();
  }
});

test('a workspace of format 1 shows its result and its plan', async ({ launch, scratch }) => {
  const workspace = join(scratch, 'workspace');
  cpSync('test/data/workspace-1', workspace, { recursive: true });
  const window = await launch({ workspace });
  const { page } = window;
  await window.goTo('Runs');
  await expect(page.getByText('Not connected to cluster')).toBeVisible();
  await page.getByRole('row', { name: /count/ }).click();
  await expect(page.getByRole('tab', { name: 'Errors', selected: true })).toBeVisible();
  await page.getByRole('row', { name: /solve A.mtx/ }).click();
  await expect(page.getByText('9.4e-17')).toBeVisible();
  await page.getByRole('main').getByRole('button', { name: 'Barriers' }).click();
  await expect(page.getByRole('img', { name: /^1 dispatch/ })).toBeVisible();
});

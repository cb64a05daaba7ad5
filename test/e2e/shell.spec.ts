import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '../support/app';

test('the page is confined', async ({ launch }) => {
  const { app, page } = await launch();
  expect(await page.evaluate('[typeof require, typeof process]')).toEqual(['undefined', 'undefined']);
  expect(await page.evaluate(() => window.open('about:blank') === null)).toBe(true);

  await expect(page.evaluate(() => (document.body.innerHTML = '<b>text</b>'))).rejects.toThrow('TrustedHTML');
  const inlineScriptRan = await page.evaluate(() => {
    const script = document.createElement('script');
    script.append('window.ran = true');
    document.body.append(script);
    return 'ran' in window;
  });
  expect(inlineScriptRan).toBe(false);
  const fetched = () =>
    fetch('slipway://app/index.html').then(
      () => 'fetched',
      () => 'blocked',
    );
  expect(await page.evaluate(fetched)).toBe('blocked');

  const navigation = app.evaluate(
    ({ BrowserWindow }) =>
      new Promise((done) => {
        const { webContents } = BrowserWindow.getAllWindows()[0];
        webContents.once('will-frame-navigate', (event) => done(event.defaultPrevented));
        void webContents.executeJavaScript("location.href = 'slipway://app/other.html'");
      }),
  );
  expect(await navigation).toBe(true);
});

test('the window outlives its engine, and reopens after its page has crashed', async ({ launch }) => {
  const window = await launch();
  const { app, page } = window;
  await window.goTo('Barriers');
  await expect(page.getByRole('region', { name: 'Hazards' })).toBeVisible();
  const engine = await app.evaluate(
    ({ app }) => app.getAppMetrics().find(({ name }) => name === 'Slipway engine')!.pid,
  );
  process.kill(engine, 'SIGSTOP');
  await window.goTo('Partitions');
  await expect(page.getByText('Building the graphs')).toBeVisible();
  process.kill(engine, 'SIGKILL');
  await expect(page.getByRole('alert')).toContainText('engine process stopped');
  await page.getByRole('button', { name: 'Try again' }).click();
  await expect(page.getByText('40,962')).toBeVisible();

  const told = await app.evaluate(
    ({ BrowserWindow, dialog }) =>
      new Promise((done) => {
        const { webContents } = BrowserWindow.getAllWindows()[0];
        dialog.showMessageBoxSync = (_, { detail }) => (webContents.once('did-finish-load', () => done(detail)), 0);
        process.kill(webContents.getOSProcessId(), 'SIGKILL');
      }),
  );
  expect(told).toBe('Runs are not affected.');
});

test('a long list keeps its place while another screen is shown', async ({ launch, scratch }) => {
  const workspace = join(scratch, 'many');
  mkdirSync(join(workspace, 'jobs'), { recursive: true });
  for (let i = 100; i < 400; i++) writeFileSync(join(workspace, 'jobs', `job-${i}.yaml`), 'executable: "true"');
  const window = await launch({ workspace });
  const { page } = window;
  await page.getByRole('listbox').press('End');
  const last = page.getByRole('option', { name: 'job-399' });
  await expect(last).toBeInViewport();
  await window.goTo('Runs');
  await window.goTo('Jobs');
  await expect(last).toBeInViewport();
});

test('an empty workspace says what to do, and the palette works from the keyboard', async ({ launch, scratch }) => {
  const workspace = join(scratch, 'empty');
  mkdirSync(workspace);
  const window = await launch({ workspace });
  const { page } = window;
  for (const screen of ['Clusters', 'Jobs', 'Runs', 'Barriers']) {
    await window.goTo(screen);
    await expect(page.getByRole('main').getByRole('status').first()).toBeVisible();
    await window.inspect(`empty-${screen.toLowerCase()}`);
  }

  await page.keyboard.press('Control+Shift+P');
  await page.getByRole('textbox', { name: 'Find a command' }).fill('examples');
  await window.inspect('palette');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('option', { name: 'view-of-view' })).toBeVisible();
  expect(existsSync(join(workspace, 'clusters', 'aurora', 'slurm.conf'))).toBe(true);

  await page.getByRole('button', { name: 'Devices' }).click();
  await expect(page.getByRole('dialog')).toContainText(/CPU.*(In use|Works)/);
  await window.inspect('devices');
});

test('closing the window asks before unsaved work is lost', async ({ launch }) => {
  const window = await launch();
  await window.goTo('Barriers');
  await window.page.getByRole('textbox', { name: 'Tensor program' }).pressSequentially('#');
  await expect(window.page.getByRole('button', { name: 'Save' })).toBeEnabled();
  const asked = await window.app.evaluate(
    ({ BrowserWindow, dialog }) =>
      new Promise((done) => {
        dialog.showMessageBoxSync = (_, options) => (done(options.detail), 0);
        BrowserWindow.getAllWindows()[0].close();
      }),
  );
  expect(asked).toBe('view-of-view.yaml');
  await expect(window.page.getByRole('heading', { level: 1 })).toHaveText('Barriers');
});

import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '../support/app';

test('the page is confined', async ({ launch }) => {
  const { app, page } = await launch();
  expect(await page.evaluate('[typeof require, typeof process]')).toEqual(['undefined', 'undefined']);
  expect(await page.evaluate(() => window.open('about:blank') === null)).toBe(true);

  const inlineScriptRan = await page.evaluate(() => {
    document.body.append(Object.assign(document.createElement('script'), { textContent: 'window.ran = true' }));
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
        webContents.once('will-navigate', (event) => done(event.defaultPrevented));
        void webContents.executeJavaScript("location.href = 'slipway://app/other.html'");
      }),
  );
  expect(await navigation).toBe(true);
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

import type { Locator, Page } from '@playwright/test';
import { expect, test } from '../support/app';

async function runCommand(page: Page, words: string) {
  await page.keyboard.press('Control+Shift+P');
  await expect(page.getByRole('textbox', { name: 'Find a command' })).toBeFocused();
  await page.keyboard.type(words);
  await expect(page.getByRole('dialog').getByRole('option')).toHaveCount(1);
  await page.keyboard.press('Enter');
}

/** Every stop on the way must show that it has the focus. */
async function tabTo(target: Locator) {
  await target.waitFor();
  const page = target.page();
  for (let stop = 0; stop < 20 && !(await target.evaluate((element) => element.matches(':focus'))); stop++) {
    await page.keyboard.press('Tab');
    await expect(page.locator(':focus')).toHaveCSS('outline-style', 'solid');
  }
  await expect(target).toBeFocused();
}

test('a job is opened, run and its result read by keyboard alone', async ({ launch }) => {
  const { page } = await launch();
  const { keyboard } = page;
  const jobs = page.getByRole('listbox', { name: 'Jobs' });
  await expect(page.getByLabel('Job name')).toHaveValue('hybrid');
  await tabTo(jobs);
  await keyboard.press('ArrowDown');
  await expect(page.getByLabel('Job name')).toHaveValue('kalman');
  await keyboard.press('Control+Enter');

  await expect(page.getByRole('heading', { name: 'Runs' })).toBeFocused();
  await expect(page.getByText('± 2 standard deviations')).toBeVisible();
  await tabTo(page.getByRole('radio', { name: 'Matrix' }));
  await keyboard.press('ArrowRight', { delay: 100 });
  await expect(page.getByLabel('Time per level').getByText('level 1')).toBeVisible();

  await keyboard.press('Control+2');
  await expect(jobs).toBeFocused();
  await runCommand(page, 'open poisson');
  await expect(page.getByLabel('Job name')).toHaveValue('poisson');
  await expect(jobs.getByRole('option', { selected: true })).toHaveText('poisson');
  await runCommand(page, 'run here');
  await expect(page.getByText('The first 16 of 64 blocks of size 64')).toBeVisible();

  const selected = page.getByRole('row', { selected: true });
  const list = page.getByRole('grid', { name: 'Runs' });
  await tabTo(list);
  await runCommand(page, 'refresh');
  await expect(list).toBeFocused();
  await keyboard.press('Shift+ArrowDown');
  await expect(selected).toHaveText([/poisson/, /kalman/]);
  await keyboard.press('Shift+ArrowUp');
  await expect(selected).toHaveText([/poisson/]);
});

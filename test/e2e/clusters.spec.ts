import { appendFileSync, cpSync, readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '../support/app';
import { startLoopbackCluster } from '../support/loopback-cluster';

const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

test('opens a folder, finds where its files disagree, and edits them as text and by pointing', async ({
  launch,
  scratch,
}) => {
  const dir = join(scratch, 'site');
  cpSync('resources/example/clusters/aurora', dir, { recursive: true });
  appendFileSync(join(dir, 'cgroup.conf'), 'CgroupAutomount=yes\n');
  const window = await launch();
  const { page } = window;
  const problems = page.getByRole('region', { name: 'Problems' });
  const editor = page.getByRole('textbox', { name: 'Configuration text' });
  await window.goTo('Clusters');
  await expect(problems).toContainText('0 errors, 0 warnings');
  await window.chooseInDialogs(dir);
  await page.getByRole('button', { name: 'Open a folder' }).click();
  await expect(problems).toContainText('cgroup.conf:4');

  await test.step('typing shows the fault on its line, and redraws the node', async () => {
    await editor.getByText('gpu:ve1:2').click();
    // The line wraps, and End stops at each row.
    for (let row = 0; row < 3; row++) await page.keyboard.press('End');
    await page.keyboard.press('Backspace');
    await page.keyboard.type('3');
    await expect(problems).toContainText('slurm.conf:20 aurora[0-7]: slurm.conf has 3 gpu:ve1 and gres.conf has 2');
    await expect(page.locator('[data-part^="device"]')).toHaveCount(3);
    await window.inspect('clusters-error');
    await problems.getByRole('button', { name: 'Write Gres=gpu:ve1:2' }).first().click();
    await expect(problems).toContainText('0 errors, 1 warning');
    await problems.getByRole('button', { name: 'Apply 1 safe fix' }).click();
    await expect(problems).toContainText('0 errors, 0 warnings');
  });

  await test.step('keys are explained and completed', async () => {
    await page.getByRole('radio', { name: 'slurm.conf' }).click();
    await editor.press('Control+End');
    await page.keyboard.type('KillWa');
    await expect(page.getByRole('option', { name: 'KillWait' })).toBeVisible();
    await page.keyboard.press('Escape');
    await page.keyboard.type('it=40\n');
    await editor.getByText('TaskProlog', { exact: true }).hover();
    await expect(page.getByText('VE jobs need one')).toBeVisible();
  });

  await test.step('pointing assigns cores and HCAs', async () => {
    await editor.getByText('gpu:ve2:8').click();
    await expect(page.getByRole('heading', { name: 'Node big0' })).toBeVisible();
    await page.getByRole('button', { name: /^VE 3/ }).click();
    await page.getByRole('button', { name: 'Socket 1' }).press('Enter');
    await expect(editor).toContainText('File=/dev/veslot3 Cores=20-39');
    await page.locator('[data-part="core 20"]').click();
    await expect(problems).toContainText('Cores=21-39 is not whole sockets');
    await page.getByRole('button', { name: 'Undo' }).click();
    await expect(problems).toContainText('0 errors');
    await page.getByRole('button', { name: 'mlx5_1:1' }).click();
    await expect(editor).toContainText('3 => mlx5_0:1,mlx5_1:1');
    await window.inspect('clusters-assign');
  });

  await test.step('saving asks before it overwrites a newer file', async () => {
    appendFileSync(join(dir, 'gres.conf'), '# by someone else\n');
    await page.keyboard.press('Control+s');
    await expect(page.getByRole('dialog')).toContainText('changed on disk');
    expect(read(dir, 'slurm.conf')).not.toContain('KillWait');
    await page.getByRole('button', { name: 'Overwrite' }).click();
    await expect(page.getByRole('button', { name: 'Save' })).toBeDisabled();
    expect(read(dir, 'slurm.conf')).toBe(`${read('resources/example/clusters/aurora/slurm.conf')}KillWait=40\n`);
    expect(read(dir, 'nodes/big[0-1]/vehca.conf')).toContain('0 1 2 => mlx5_0:1\n3 => mlx5_0:1,mlx5_1:1\n');
  });

  await test.step('a template makes a large cluster', async () => {
    await page.getByRole('button', { name: 'New cluster' }).click();
    await page.getByLabel('Name', { exact: true }).fill('large');
    await page.getByRole('textbox', { name: 'Nodes' }).fill('gpu[00001-20000]');
    await window.inspect('clusters-new');
    await page.getByRole('button', { name: 'Create' }).click();
    await expect(page.getByRole('heading', { name: 'Node gpu00001' })).toBeVisible();
    await page.getByRole('group', { name: /^Nodes by partition/ }).press('ArrowRight');
    await expect(page.getByRole('heading', { name: 'Node gpu00002' })).toBeVisible();
    await page.screenshot({ path: 'test-results/screens/clusters-large.png' });
  });
});

test("takes a host's files, shows its nodes live, and copies a change back after its diff", async ({ launch }) => {
  const cluster = await startLoopbackCluster();
  try {
    await cluster.run('scontrol', 'update', 'NodeName=aurora2', 'State=DRAIN', 'Reason=fan');
    const window = await launch({ sshConfig: cluster.sshConfig });
    const { page } = window;
    await window.goTo('Clusters');
    await page.getByRole('button', { name: 'New cluster' }).click();
    await page.getByLabel('Name', { exact: true }).fill('site');
    await page.getByRole('radio', { name: 'SSH host' }).click();
    await page.getByRole('combobox', { name: 'SSH host' }).fill(cluster.host);
    await page.getByRole('button', { name: 'Create' }).click();
    await expect(page.getByRole('heading', { name: 'site' })).toBeVisible();
    await page.getByRole('button', { name: 'Live state' }).click();
    await expect(page.getByRole('group', { name: 'Partitions' })).toContainText(/idle: 3\s+draining: 1/);

    const before = read(cluster.confDir, 'slurm.conf');
    await page.getByRole('textbox', { name: 'Configuration text' }).press('Control+End');
    await page.keyboard.type('# checked\n');
    await page.keyboard.press('Control+s');
    await expect(page.getByRole('button', { name: 'Save' })).toBeDisabled();
    await page.getByRole('button', { name: 'Copy to host' }).click();
    await page.getByRole('button', { name: 'Compare' }).click();
    await expect(page.getByRole('group', { name: 'Changes' })).toContainText('+# checked');
    await window.inspect('clusters-copy');
    expect(read(cluster.confDir, 'slurm.conf')).toBe(before);
    await page.getByRole('button', { name: 'Back up and copy' }).click();
    await expect(page.getByRole('dialog')).toContainText('No daemon was restarted');
    expect(read(cluster.confDir, 'slurm.conf')).toBe(`${before}# checked\n`);
    expect(
      read(
        cluster.confDir,
        readdirSync(cluster.confDir).find((name) => name.endsWith('.bak'))!,
      ),
    ).toBe(before);
  } finally {
    await cluster.stop();
  }
});

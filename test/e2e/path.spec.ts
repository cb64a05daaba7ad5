import { cpSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '../support/app';
import { startLoopbackCluster } from '../support/loopback-cluster';

const ORDER = 600;

/** The second difference matrix. With b all ones, x_i = i (n + 1 − i) / 2. */
function secondDifferences() {
  const entries = Array.from({ length: ORDER }, (_, i) => [`${i + 1} ${i + 1} 2`, `${i + 2} ${i + 1} -1`]).flat();
  entries.pop();
  return [
    '%%MatrixMarket matrix coordinate real symmetric',
    `${ORDER} ${ORDER} ${entries.length}`,
    ...entries,
    '',
  ].join('\n');
}

function latestRun(workspace) {
  const runs = readdirSync(join(workspace, 'runs'))
    .filter((id) => !id.startsWith('.'))
    .map((id) => ({
      dir: join(workspace, 'runs', id),
      ...JSON.parse(readFileSync(join(workspace, 'runs', id, 'run.json'), 'utf8')),
    }));
  return runs.sort((a, b) => a.createdAt - b.createdAt).at(-1);
}

function expectSolution({ dir }) {
  const lines = readFileSync(join(dir, 'results', 'x.mtx'), 'utf8')
    .trim()
    .split('\n');
  const x = lines.filter((line) => !line.startsWith('%')).slice(1);
  expect(x).toHaveLength(ORDER);
  const errors = x.map((value, i) => Math.abs(Number(value) / (((i + 1) * (ORDER - i)) / 2) - 1));
  expect(Math.max(...errors)).toBeLessThan(1e-10);
}

test('cluster → job → run → results, here and through SSH to Slurm', async ({ launch, scratch }) => {
  const cluster = await startLoopbackCluster();
  try {
    writeFileSync(cluster.knownHosts, '');
    const window = await launch({ sshConfig: cluster.sshConfig });
    const { page, workspace } = window;
    const state = page.getByRole('status', { name: 'State of the run' });
    const backwardError = page.locator('dt', { hasText: 'Backward error' }).locator('+ dd');

    async function openJob(name) {
      await window.goTo('Jobs');
      await page.getByRole('option', { name }).click();
    }

    async function sendToCluster() {
      await page.getByRole('button', { name: 'Run on a host…' }).click();
      await page.getByRole('dialog').getByLabel('Host').fill(cluster.host);
      await page.getByRole('dialog').getByRole('button', { name: 'Run' }).click();
    }

    await test.step('the files of a folder disagree, and are mended and saved', async () => {
      const site = join(scratch, 'site');
      cpSync('resources/example/clusters/aurora', site, { recursive: true });
      const gres = readFileSync(join(site, 'gres.conf'), 'utf8');
      writeFileSync(join(site, 'gres.conf'), gres.replace('Cores=0-11', 'Cores=0-23'));
      await window.goTo('Clusters');
      await window.chooseInDialogs(site);
      await page.getByRole('button', { name: 'Open a folder' }).click();
      await expect(page.locator('[data-part^="device"]')).toHaveCount(2);
      const problems = page.getByRole('region', { name: 'Problems' });
      await problems.getByText('gres.conf:2').click();
      await page.getByRole('textbox', { name: 'Configuration text' }).getByText('0-23').click();
      // The line wraps, and the first End stops at the wrap.
      for (const key of ['End', 'End', 'Backspace', 'Backspace', '1', '1']) await page.keyboard.press(key);
      await expect(problems).toContainText('0 errors');
      await page.keyboard.press('Control+s');
      await expect.poll(() => readFileSync(join(site, 'gres.conf'), 'utf8')).toBe(gres);
    });

    await test.step('a job of two different groups is placed', async () => {
      writeFileSync(join(workspace, 'jobs', 'A.mtx'), secondDifferences());
      writeFileSync(
        join(workspace, 'jobs', 'beam.yaml'),
        'groups:\n  - workload: { kind: solve, matrix: A.mtx, out: x.mtx }\n',
      );
      await openJob('hybrid');
      await page.getByLabel('Place on').selectOption('Cluster aurora');
      await page.getByRole('group', { name: 'Group 1' }).getByLabel('Processes').fill('3');
      await expect(page.getByText('4 ranks on 2 nodes')).toBeVisible();
      await expect(page.getByRole('textbox', { name: 'Script' })).toContainText(/--ntasks=3.*#SBATCH hetjob/);
    });

    await test.step('a solve runs on this machine', async () => {
      await openJob('beam');
      await page.getByRole('button', { name: 'Run here' }).click();
      await expect(state).toHaveText('Completed');
      expect(Number(await backwardError.textContent())).toBeLessThan(1e-14);
      expectSolution(latestRun(workspace));
      await window.inspect('path-solve');
    });

    await test.step('the job waits in the queue of a newly trusted host, and then runs', async () => {
      await cluster.run('scontrol', 'update', 'PartitionName=all', 'State=DOWN');
      await openJob('hybrid');
      await sendToCluster();
      await expect(page.getByRole('dialog')).toContainText('SHA256:');
      await page.getByRole('button', { name: 'Yes' }).click();
      await expect(state).toHaveText('Pending');
      expect(readFileSync(cluster.knownHosts, 'utf8')).toContain(cluster.hostKey);
      await cluster.run('scontrol', 'update', 'PartitionName=all', 'State=UP');
      await expect(state).toHaveText('Completed', { timeout: 90_000 });
      await expect(page.getByText(/rank 2 \(ocean, north sea\) on \w+\d: OMP_NUM_THREADS=2/)).toBeVisible();
      await expect(page.getByText(/rank 3 \(writer, output\)/)).toBeVisible();
    });

    await test.step('the same solve runs on the cluster, and its result comes back', async () => {
      await openJob('beam');
      await sendToCluster();
      await expect(page.getByRole('heading', { name: 'beam' })).toBeVisible();
      await expect(state).toHaveText('Completed', { timeout: 90_000 });
      expect(Number(await backwardError.textContent())).toBeLessThan(1e-14);
      expect(latestRun(workspace).remote).toMatchObject({ host: cluster.host, scheduler: 'slurm' });
      expectSolution(latestRun(workspace));
    });

    await test.step('the plan that ran there is drawn here', async () => {
      await page.getByRole('main').getByRole('button', { name: 'Barriers' }).click();
      await page.getByRole('tab', { name: 'Ranks' }).click();
      await expect(page.getByRole('table', { name: 'Time per rank' })).toBeVisible();
      await window.inspect('path-barriers');
    });
  } finally {
    await cluster.stop();
  }
});

// Slow, so not part of `npm test`: run `npm test -- install`. The git install takes the committed HEAD.
import { chromium } from '@playwright/test';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { globSync } from 'tinyglobby';
import { expect, test } from '../support/app';
import { eventually, freePorts } from '../support/loopback';
import { startLoopbackCluster } from '../support/loopback-cluster';

const run = async (cwd, command, ...args) =>
  (await promisify(execFile)(command, args, { cwd, maxBuffer: 1 << 26 })).stdout;
const built = (extension) =>
  resolve(
    'dist',
    readdirSync('dist').find((name) => name.endsWith(extension)),
  );

async function npmInstall(folder, what) {
  writeFileSync(join(folder, 'package.json'), '{}');
  await run(folder, 'npm', 'install', what);
  return join(folder, 'node_modules', '.bin', 'slipway');
}

/** Each installs into a folder and gives the path of the command. */
const WAYS = {
  async archive(folder) {
    await run(folder, 'tar', '-xf', built('.tar.gz'));
    return join(folder, 'slipway', 'slipway');
  },
  async deb(folder) {
    await run(folder, 'dpkg-deb', '--extract', built('.deb'), '.');
    return join(folder, 'opt', 'slipway', 'slipway');
  },
  async tarball(folder) {
    const name = (await run('.', 'npm', 'pack', '--silent', '--pack-destination', folder)).trim().split('\n').at(-1);
    return npmInstall(folder, join(folder, name));
  },
  git: (folder) => npmInstall(folder, `git+file://${resolve('.')}`),
};

/** The package's fuses shut out Playwright's usual way into Electron, so this attaches to the page alone. */
async function solveInWindow(slipway, folder, workspace) {
  const [port] = await freePorts(1);
  const env = { ...process.env, XDG_CONFIG_HOME: join(folder, 'config') };
  const args = ['open', '--workspace', workspace, '--', `--remote-debugging-port=${port}`];
  const app = spawn(slipway, args, { cwd: folder, env, stdio: 'ignore' });
  try {
    const browser = await eventually('the window', () =>
      chromium.connectOverCDP(`http://127.0.0.1:${port}`).catch(() => undefined),
    );
    const page = await eventually('its page', () => browser.contexts()[0].pages()[0]);
    await page.getByRole('option', { name: 'poisson' }).click();
    await expect(page.getByLabel('Matrix')).toHaveValue(/poisson/);
    await page.getByRole('button', { name: 'Run here' }).click();
    await expect(page.getByText('Backward error')).toBeVisible();
    await page.getByRole('button', { name: 'Devices' }).click();
    await expect(page.getByRole('dialog')).toContainText(/CPU.*(In use|Works)/);
  } finally {
    app.kill();
    await once(app, 'exit');
  }
}

for (const [way, install] of Object.entries(WAYS)) {
  test(`installed from the ${way}, it opens its window, solves, trains and runs over SSH`, async ({ scratch }) => {
    test.setTimeout(20 * 60_000);
    const command = await install(scratch);
    const workspace = join(scratch, 'workspace');
    const slipway = async (...args) =>
      JSON.parse(await run(scratch, command, ...args, '--json', '--workspace', workspace));

    await slipway('examples');
    await solveInWindow(command, scratch, workspace);
    const small = [
      'data.angular_resolution=11.25',
      'data.mesh_level=2',
      'model.hidden_dim=32',
      'model.processor_layers=3',
    ];
    const { losses } = await slipway('train', ...small, '--steps', '3');
    expect(losses.filter((loss) => loss > 0)).toHaveLength(3);

    const cluster = await startLoopbackCluster();
    try {
      const matrix = join(workspace, 'data', 'poisson.mtx.gz');
      const remote = ['--on', cluster.host, '--ssh-config', cluster.sshConfig];
      // Two processes make the host build the MPI module from the sources that were installed.
      const { backwardError } = await slipway('solve', matrix, '--processes', '2', ...remote);
      expect(backwardError).toBeLessThan(1e-14);
      const [sent] = globSync('**/slipway-cpu.node', { cwd: cluster.dir, dot: true, absolute: true });
      const isPortable = readFileSync(sent).equals(readFileSync('build/kit/native/slipway-cpu.node'));
      expect(isPortable, 'the host got the module for old C libraries').toBe(way !== 'git');
    } finally {
      await cluster.stop();
    }
  });
}

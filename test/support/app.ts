import { spawnSync } from 'node:child_process';
import { _electron, test as base, expect, type ElectronApplication, type Locator, type Page } from '@playwright/test';
import { cpSync, mkdtempSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { electronRuntime, sandboxArguments } from '../../main/cli/electron-runtime';
import { runFolder } from '../../main/runs/folder';
import { isAlive } from '../../main/runs/process';
import { listRunIds, readRecord } from '../../main/runs/store';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

export class Window {
  constructor(
    readonly app: ElectronApplication,
    readonly page: Page,
    readonly workspace: string,
  ) {}

  async goTo(screen: string) {
    await this.page.getByRole('navigation').getByRole('button', { name: screen }).click();
    await expect(this.page.getByRole('heading', { level: 1, name: screen })).toBeVisible();
  }

  /** Makes the system's open and save dialogs answer with `path`. */
  async chooseInDialogs(path: string) {
    await this.app.evaluate(({ dialog }, path) => {
      dialog.showOpenDialog = async () => ({ canceled: false, filePaths: [path] });
      dialog.showSaveDialog = (async () => ({ canceled: false, filePath: path })) as any;
    }, path);
  }

  /** In both themes: saves test-results/screens/NAME-THEME.png and requires axe to find nothing. */
  async inspect(name: string) {
    await this.page.evaluate(`void (window.axe ?? (() => { ${AXE} })())`);
    for (const colorScheme of ['dark', 'light'] as const) {
      await this.page.emulateMedia({ colorScheme });
      await this.page.evaluate('new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))');
      await this.page.screenshot({ path: `test-results/screens/${name}-${colorScheme}.png` });
      const rules = colorScheme === 'dark' ? ['color-contrast'] : undefined;
      const violations = await this.page.evaluate(async (runOnly) => {
        const { violations } = await (window as any).axe.run({ runOnly, resultTypes: ['violations'] });
        return violations.flatMap((rule) => rule.nodes.map((node) => `${rule.id}: ${node.html.slice(0, 200)}`));
      }, rules);
      expect.soft(violations, `${name} in the ${colorScheme} theme`).toEqual([]);
    }
  }
}

export interface LaunchOptions {
  /** By default, a fresh copy of the example workspace. */
  workspace?: string;
  sshConfig?: string;
  env?: Record<string, string>;
}

/** A run outlives the window, and would write into a folder that is being removed. */
async function endRuns(workspace: string) {
  for (const id of await listRunIds(workspace)) {
    const { supervisor } = await readRecord(runFolder(workspace, id)).catch(() => ({ supervisor: undefined }));
    if (!supervisor || !isAlive(supervisor)) continue;
    // It may end by itself at any moment.
    spawnSync('bash', ['-c', `kill ${supervisor.pid}`]);
    await expect.poll(() => isAlive(supervisor), { timeout: 30_000 }).toBe(false);
  }
}

/** `launch` starts the built application at 1280×720. An uncaught error in the page fails the test. */
export const test = base.extend<{ launch: (options?: LaunchOptions) => Promise<Window>; scratch: string }>({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
  scratch: async ({}, use) => {
    const folder = mkdtempSync(join(tmpdir(), 'slipway-e2e-'));
    await use(folder);
    const inside = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    for (const workspace of [folder, ...inside.map(({ name }) => join(folder, name))]) await endRuns(workspace);
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  },
  launch: async ({ scratch }, use) => {
    const apps: ElectronApplication[] = [];
    const errors: string[] = [];
    await use(async (options = {}) => {
      const workspace = options.workspace ?? mkdtempSync(join(scratch, 'workspace-'));
      if (!options.workspace) cpSync('resources/example', workspace, { recursive: true });
      const app = await _electron.launch({
        executablePath: electronRuntime(),
        args: [
          '.',
          ...sandboxArguments(),
          `--user-data-dir=${join(scratch, 'user-data')}`,
          `--workspace=${workspace}`,
          `--ssh-config=${options.sshConfig ?? '/dev/null'}`,
        ],
        env: { ...(process.env as Record<string, string>), ...options.env },
      });
      apps.push(app);
      const page = await app.firstWindow();
      page.on('pageerror', (error) => errors.push(error.message));
      await page.setViewportSize({ width: 1280, height: 720 });
      await page.getByRole('navigation').waitFor();
      return new Window(app, page, workspace);
    });
    for (const app of apps) {
      await app.evaluate(({ dialog }) => void (dialog.showMessageBoxSync = () => 1)).catch(() => {});
      await app.close().catch(() => {});
    }
    expect(errors).toEqual([]);
  },
});

/** Requires a table to show every cell whole, with no scrolling to the side. */
export async function expectToFit(table: Locator) {
  const parts = table.or(table.getByRole('gridcell'));
  const cut = (all) => all.filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.textContent);
  expect(await parts.evaluateAll(cut)).toEqual([]);
}

export { expect };

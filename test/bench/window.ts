import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as Playwright from '@playwright/test';
import { electronRuntime, sandboxArguments } from '../../main/cli/electron-runtime';

export const NO_DISPLAY = 'The window is timed only with a display, such as xvfb-run gives.';

/** Opens the built application on `dir/workspace`. Playwright is loaded late, since it cannot be bundled. */
export async function openWindow(dir: string, sshConfig = '/dev/null') {
  const { _electron } = createRequire(import.meta.url)('@playwright/test') as typeof Playwright;
  const options = [`--user-data-dir=${dir}/user`, `--workspace=${join(dir, 'workspace')}`, `--ssh-config=${sshConfig}`];
  const app = await _electron.launch({
    executablePath: electronRuntime(),
    args: ['.', ...sandboxArguments(), ...options],
  });
  const page = await app.firstWindow();
  const goTo = (name: string) => page.getByRole('navigation').getByRole('button', { name }).click();

  /** Scrolls by `pixels` at every frame for three seconds. */
  const scroll = (selector: string, pixels: number, axis = 'scrollTop') =>
    page.evaluate<string>(`(async () => {
      const frame = () => new Promise(requestAnimationFrame);
      const element = document.querySelector(${JSON.stringify(selector)});
      const began = await frame();
      let [last, frames, longest] = [began, 0, 0];
      for (; last - began < 3000; frames++) {
        element.${axis} += ${pixels};
        const now = await frame();
        [last, longest] = [now, Math.max(longest, now - last)];
      }
      return Math.round(frames / (last - began) * 1000) + ' frames/s, longest pause ' + Math.round(longest) + ' ms';
    })()`);
  return { app, page, goTo, scroll };
}

import { createRequire } from 'node:module';
import { join } from 'node:path';
import type * as Playwright from '@playwright/test';
import { electronRuntime, sandboxArguments } from '../../../main/cli/electron-runtime';

export type Window = Awaited<ReturnType<typeof openWindow>>;

const MOTION_MS = 2000;

// These run in the page, frame by frame. Playwright's own waiting would round times up by as much as half a second.
const IN_PAGE = `
  const frame = () => new Promise(requestAnimationFrame);
  async function until(selector, text) {
    const shows = (element) => (element.ariaLabel + element.textContent).includes(text);
    for (const began = performance.now(); ![...document.querySelectorAll(selector)].some(shows); ) {
      if ((await frame()) - began > 60_000) throw new Error(selector + ' never showed ' + text);
    }
    await frame();
  }
  async function move(element, step, goesOn) {
    const canvas = element.parentElement.querySelector('canvas');
    const content = () => canvas?.toDataURL() ?? element.innerHTML;
    const before = content();
    const began = await frame();
    let [last, frames, pause] = [began, 0, 0];
    for (; last - began < ${MOTION_MS} || goesOn(); frames++) {
      step(frames);
      const now = await frame();
      [last, pause] = [now, Math.max(pause, now - last)];
    }
    if (content() === before) throw new Error('Nothing moved.');
    return { rate: (1000 * frames) / (last - began), pause };
  }`;

export interface Motion {
  rate: number;
  pause: number;
}

/** Opens the built application. Playwright is loaded late, since it cannot be bundled. */
export async function openWindow(workspace: string, sshConfig = '/dev/null') {
  const { _electron } = createRequire(import.meta.url)('@playwright/test') as typeof Playwright;
  const options = [`--user-data-dir=${join(workspace, '.user')}`, `--workspace=${workspace}`];
  const app = await _electron.launch({
    executablePath: electronRuntime(),
    args: ['.', ...sandboxArguments(), ...options, `--ssh-config=${sshConfig}`],
  });
  const page = await app.firstWindow();
  await page.waitForURL('slipway://**', { waitUntil: 'domcontentloaded' });
  const inPage = <T>(code: string) => page.evaluate<T>(`(async () => { ${IN_PAGE}; ${code} })()`);
  const quoted = (...values: string[]) => JSON.stringify(values).slice(1, -1);

  return {
    app,
    page,
    goTo: (name: string) => page.getByRole('navigation').getByRole('button', { name }).click(),
    choose: (name: string) => page.locator(`[role=option][title="${name}"]`).click(),
    shows: (selector: string, text = '') => inPage(`await until(${quoted(selector, text)})`),

    async resize(width: number, height: number) {
      await app.evaluate(
        ({ BrowserWindow }, size) => BrowserWindow.getAllWindows()[0].setBounds({ x: 0, y: 0, ...size }),
        { width, height },
      );
      await page.waitForTimeout(500);
      return inPage<string>('return `${outerWidth} × ${outerHeight}`');
    },

    /** Milliseconds from the first click or key of `act` until the frame that shows `text` has been drawn. */
    async time(act: () => Promise<unknown>, selector: string, text = '') {
      await inPage(`
        const acted = new Promise((done) => ['click', 'keydown', 'change'].forEach((type) =>
          addEventListener(type, done, { capture: true, once: true })));
        window.timing = acted.then(async ({ timeStamp }) => {
          await until(${quoted(selector, text)});
          return performance.now() - timeStamp;
        })`);
      await act();
      return inPage<number>('return window.timing');
    },

    /** Scrolls at every frame, for two seconds and for as long as anything is busy. */
    scroll: (selector: string, pixels: number, axis = 'scrollTop') =>
      inPage<Motion>(`
        const element = document.querySelector(${quoted(selector)});
        return move(element, () => (element.${axis} += ${pixels}), () => document.querySelector('[aria-busy=true]'))`),

    /** Drags in a circle, with a new position at every frame. */
    async drag(selector: string) {
      const { x, y, width, height } = (await page.locator(selector).boundingBox())!;
      await page.mouse.move(x + width / 2, y + height / 2);
      await page.mouse.down();
      const motion = await inPage<Motion>(`
        const element = document.querySelector(${quoted(selector)});
        return move(element, (step) => element.dispatchEvent(new PointerEvent('pointermove', {
          clientX: ${x + width / 2} + ${height / 4} * Math.cos(step / 10),
          clientY: ${y + height / 2} + ${height / 4} * Math.sin(step / 10),
        })), () => false)`);
      await page.mouse.up();
      return motion;
    },

    async close() {
      await app.evaluate(({ dialog }) => void (dialog.showMessageBoxSync = () => 1));
      await app.close();
    },
  };
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { median } from '../../../main/compute/milliseconds';
import { formatDuration } from '../../../main/support/units';
import { execute } from '../../support/loopback';
import { type Motion, type Window, openWindow } from './window';

export const MOTION_BUDGET = '30 frames/s, 100 ms';

export const count = (value: number) => value.toLocaleString('en-US');

function format(figure: string | number | Motion | undefined) {
  if (typeof figure === 'object') return `${Math.round(figure.rate)} frames/s, ${Math.round(figure.pause)} ms`;
  return typeof figure === 'number' ? formatDuration(figure < 1000 ? Math.round(figure) : figure) : (figure ?? '');
}

/** Numbers are milliseconds. A motion is its rate and its longest pause. */
export function row(action: string, ...figures: Parameters<typeof format>[0][]) {
  console.log(`| ${[action, ...figures.map(format)].join(' | ')} |`);
}

export async function medianOf(repeats: number, measure: () => Promise<number>) {
  const times: number[] = [];
  while (times.length < repeats) times.push(await measure());
  return median(times);
}

/** A copy of the example workspace, and both fronts on it. */
export class Bench {
  readonly workspace = mkdtempSync(join(tmpdir(), 'slipway-bench-'));
  sshConfig = '/dev/null';

  constructor() {
    cpSync('resources/example', this.workspace, { recursive: true });
  }

  write(name: string, content: string, mode?: number) {
    const path = join(this.workspace, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content, { mode });
    return path;
  }

  async json(...args: string[]) {
    const { stdout } = await execute(process.execPath, this.commandLine([...args, '--json']), { maxBuffer: Infinity });
    return JSON.parse(stdout);
  }

  /** From start to exit, with the output discarded. */
  command(repeats: number, ...args: string[]) {
    return medianOf(repeats, async () => {
      const began = performance.now();
      const child = spawn(process.execPath, this.commandLine(args), { stdio: ['ignore', 'ignore', 'inherit'] });
      const [status] = await once(child, 'exit');
      if (status !== 0) throw new Error(`slipway ${args.join(' ')} ended with status ${status}.`);
      return performance.now() - began;
    });
  }

  /** Undefined without a display. */
  async inWindow<T>(use: (window: Window) => Promise<T>) {
    if (!process.env.DISPLAY) return undefined;
    const window = await openWindow(this.workspace, this.sshConfig);
    try {
      await window.shows('[aria-label=Script]');
      return await use(window);
    } finally {
      await window.close();
    }
  }

  remove() {
    rmSync(this.workspace, { recursive: true });
  }

  private commandLine(args: string[]) {
    return ['bin/slipway.js', '--workspace', this.workspace, '--ssh-config', this.sshConfig, ...args];
  }
}

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deliver } from '../runs/deliver';
import { TASK_FILE } from '../runs/folder';
import { readStatus } from '../runs/status';
import type { Task } from '../runs/task';
import { UserError, describeError, hasCode } from '../support/errors';
import type { Workload } from '../workloads/workload';
import { createContext } from './context';
import { Interruption, watchForStop } from './stop';

const FOLDERS = { solve: 'solver', simulate: 'swe', train: 'graphcast' };
const workloads = import.meta.glob<Workload<unknown>>('../workloads/*/run.ts', { import: 'run' });

const dir = process.argv[2];
const task = JSON.parse(readFileSync(join(dir, TASK_FILE), 'utf8')) as Task;
const rank = Number(process.env.SLIPWAY_GROUP_RANK ?? 0);

function note(word: string, value: string): void {
  writeFileSync(join(dir, 'status', `${task.attempt}.rank${rank}`), `${word} ${Date.now() / 1000} ${value}\n`);
}

function fail(error: unknown): never {
  try {
    if (error instanceof Interruption) {
      note('interrupted', error.stopCause);
    } else {
      const full = hasCode(error, 'ENOSPC', 'EDQUOT');
      const message = full ? `The disk that holds ${dir} is full. Free some space, then resume.` : describeError(error);
      note('error', JSON.stringify(message));
      if (!(error instanceof UserError || full)) writeFileSync(join(dir, 'crash.log'), `${(error as Error).stack}\n`);
    }
  } finally {
    // Leaving at once makes the launcher end the other ranks, which may be waiting for this one.
    process.exit(1);
  }
}

async function work(): Promise<void> {
  const [started] = (await readStatus(dir, task.attempt)).tasks;
  const { context, flush } = createContext(dir, task.attempt, {
    rank,
    size: Number(process.env.SLIPWAY_GROUP_SIZE ?? 1),
    cores: process.env.SLIPWAY_GROUP_SIZE ? Number(process.env.OMP_NUM_THREADS) || undefined : undefined,
    resume: task.attempt > 1 || started?.starts > 1,
    ...watchForStop(dir, task, started),
  });
  const run = await workloads[`../workloads/${FOLDERS[task.settings.kind]}/run.ts`]();
  const summary = await run(task.settings, context).finally(flush);
  if (rank !== 0) return;
  await deliver(dir, task.deliveries);
  note('summary', JSON.stringify(summary));
}

process.on('uncaughtException', fail);
work().then(() => process.exit(0), fail);

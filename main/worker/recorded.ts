import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deliver } from '../runs/deliver';
import { TASK_FILE } from '../runs/folder';
import { readStatus } from '../runs/status';
import type { Task } from '../runs/task';
import { UserError, describeError, hasCode } from '../support/errors';
import { createContext } from './context';
import { Interruption, watchForStop } from './stop';
import { runWorkload, thisRank } from './workloads';

const { rank } = thisRank();

function note(dir: string, task: Task, word: string, value: string): void {
  writeFileSync(join(dir, 'status', `${task.attempt}.rank${rank}`), `${word} ${Date.now() / 1000} ${value}\n`);
}

function fail(dir: string, task: Task, error: unknown): never {
  try {
    if (error instanceof Interruption) {
      note(dir, task, 'interrupted', error.stopCause);
    } else {
      const full = hasCode(error, 'ENOSPC', 'EDQUOT');
      const message = full ? `The disk that holds ${dir} is full. Free some space, then resume.` : describeError(error);
      note(dir, task, 'error', JSON.stringify(message));
      if (!(error instanceof UserError || full)) writeFileSync(join(dir, 'crash.log'), `${(error as Error).stack}\n`);
    }
  } finally {
    // Leaving at once makes the launcher end the other ranks, which may be waiting for this one.
    process.exit(1);
  }
}

async function work(dir: string, task: Task): Promise<void> {
  const [started] = (await readStatus(dir, task.attempt)).tasks;
  const folders = { records: dir, results: join(dir, 'results'), checkpoints: join(dir, 'checkpoints') };
  const { context, flush } = createContext(folders, task.attempt, {
    ...thisRank(),
    resume: task.attempt > 1 || started?.starts > 1,
    ...watchForStop(dir, task, started),
  });
  const summary = await runWorkload(task.settings, context).finally(flush);
  if (rank !== 0) return;
  await deliver(dir, task.deliveries);
  note(dir, task, 'summary', JSON.stringify(summary));
}

/** The workload of the run folder `dir`, whose record learns the outcome from `status/`. */
export function workForRun(dir: string): Promise<void> {
  const task = JSON.parse(readFileSync(join(dir, TASK_FILE), 'utf8')) as Task;
  const onError = (error: unknown): never => fail(dir, task, error);
  process.on('uncaughtException', onError);
  return work(dir, task).catch(onError);
}

import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import pLimit from 'p-limit';
import { describeError } from '../support/errors';
import { RECORD_FILE, runsFolder } from './folder';
import { RUN_FORMAT, type Run, isFinished } from './record';
import { listRunIds } from './store';
import { viewRun } from './view';

const OPEN_FILES = 32;

function unreadable(dir: string, createdAt: number, error: unknown): Run {
  const id = basename(dir);
  const blanks = { kind: 'job', attempt: 1, baseDir: dir, hasPlan: false, resumable: false } as const;
  return { ...blanks, format: RUN_FORMAT, id, name: id, dir, createdAt, state: 'lost', reason: describeError(error) };
}

/** Synchronous, since the window asks twice a second, and thousands of promises would keep a core busy. */
function versionOf(dir: string): number | undefined {
  try {
    return statSync(join(dir, RECORD_FILE)).mtimeMs;
  } catch {
    return undefined;
  }
}

/** Lists a workspace's runs, newest first and without their summaries. Finished runs are read only once. */
export function runLister(workspace: string): () => Promise<Run[]> {
  let known = new Map<string, { version: number; run: Run }>();
  return async () => {
    const before = known;
    const entries = await pLimit(OPEN_FILES).map(await listRunIds(workspace), async (id) => {
      const dir = join(runsFolder(workspace), id);
      const version = versionOf(dir);
      if (version === undefined) return [];
      const cached = before.get(id);
      if (cached?.version === version && isFinished(cached.run.state)) return [[id, cached] as const];
      const run = await viewRun(dir).catch((error: unknown) => unreadable(dir, version, error));
      return [[id, { version, run: { ...run, summary: undefined } }] as const];
    });
    known = new Map(entries.flat());
    return [...known.values()].map(({ run }) => run).sort((a, b) => b.createdAt - a.createdAt);
  };
}

import { stat } from 'node:fs/promises';
import { z } from 'zod';
import type { RunEvent } from '../runs/events';
import { locateRun, planFile, runFile, runFolder } from '../runs/folder';
import { type RunUpdate, followRun } from '../runs/follow';
import { type LaunchProgress, resumeRun, startRun } from '../runs/launch';
import { readLogPage, searchLog } from '../runs/log';
import { readEvents, readSlice } from '../runs/reading';
import { LOGS, type Progress, type Run } from '../runs/record';
import { jobSource, readRequest, recallRequest } from '../runs/request';
import { readRecord } from '../runs/store';
import { viewRun } from '../runs/view';
import { UserError } from '../support/errors';
import { readText } from '../support/files';
import { formatBytes } from '../support/units';
import { type Context, operation } from './operation';
import { launcherFor } from './runs/launcher';

export type { RunEvent } from '../runs/events';
export type { RunUpdate } from '../runs/follow';
export type { LaunchProgress } from '../runs/launch';
export type { LogPage } from '../runs/log';
export type { LogName, Progress, Run, RunState } from '../runs/record';

const MAX_READ_BYTES = 512 * 1024 ** 2;

const ofRun = z.object({ id: z.string() });
const ofLog = ofRun.extend({ log: z.enum(LOGS) });
const check = z.boolean().default(true);

// Starting a workload here must stay quick, so whatever only other operations need is loaded by them.
const control = (): Promise<typeof import('../runs/control')> => import('../runs/control');

/** Returns once the run has started here, or the host has taken it. */
export const start = operation(
  z.object({ job: jobSource, host: z.string().optional(), check }),
  async ({ job, host, check }, context: Context<LaunchProgress>) => {
    const { id } = await startRun(await readRequest(job), host, launcherFor(context, check));
    return viewRun(runFolder(context.workspace, id));
  },
);

/** A new run of the same job in the same place, with its input files as they are now. */
export const again = operation(ofRun.extend({ check }), async (input, context: Context<LaunchProgress>) => {
  const dir = runFolder(context.workspace, input.id);
  const earlier = await readRecord(dir);
  const { id } = await startRun(
    await recallRequest(dir, earlier),
    earlier.remote?.host,
    launcherFor(context, input.check),
  );
  return viewRun(runFolder(context.workspace, id));
});

export const resume = operation(ofRun.extend({ check }), async ({ id, check }, context: Context<LaunchProgress>) => {
  const dir = runFolder(context.workspace, id);
  await (await import('../runs/watch')).refreshAll([await viewRun(dir)], context);
  await resumeRun(dir, launcherFor(context, check));
  return viewRun(dir);
});

/** Emits the run, its events and its output from the beginning, and returns it when it has ended. */
export const follow = operation(
  ofRun.extend({ events: z.boolean().default(true), output: z.enum(['none', 'attempt', 'all']).default('none') }),
  ({ id, ...options }, context: Context<RunUpdate>) => {
    const { dir, point } = locateRun(context.workspace, id);
    return followRun(dir, { ...options, point }, context, (update) => context.emit(update));
  },
);

/** With `refresh`, the run's host is asked first. */
export const get = operation(
  ofRun.extend({ refresh: z.boolean().default(false) }),
  async ({ id, refresh }, context) => {
    const dir = runFolder(context.workspace, id);
    if (refresh) await (await import('../runs/watch')).refreshAll([await viewRun(dir)], context);
    return viewRun(dir);
  },
);

/** Newest first, without summaries. With `refresh`, the hosts of unfinished runs are asked first. */
export const list = operation(
  z.object({ refresh: z.boolean().default(false) }),
  async ({ refresh }, context: Context<Progress>) => {
    const listRuns = (await import('../runs/list')).runLister(context.workspace);
    if (refresh)
      await (await import('../runs/watch')).refreshAll(await listRuns(), context, (progress) => context.emit(progress));
    return listRuns();
  },
);

/** Follows all runs until it is aborted, and emits the list whenever it changes. */
export const watch = operation(z.object({}), async (_, context: Context<Run[]>) =>
  (await import('../runs/watch')).watchRuns(context.workspace, context, (runs) => context.emit(runs)),
);

/** Returns when the run has ended. */
export const cancel = operation(ofRun, async ({ id }, context) => {
  const dir = runFolder(context.workspace, id);
  await (await control()).cancelRun(dir, context);
  return followRun(dir, { events: false, output: 'none' }, context, () => {});
});

export const hold = operation(ofRun, async ({ id }, context) =>
  (await control()).holdRun(runFolder(context.workspace, id), 'hold', context),
);

export const release = operation(ofRun, async ({ id }, context) =>
  (await control()).holdRun(runFolder(context.workspace, id), 'release', context),
);

export const remove = operation(ofRun.extend({ keepRemote: z.boolean().default(false) }), async (input, context) =>
  (await control()).deleteRun(runFolder(context.workspace, input.id), input.keepRemote, context),
);

export const events = operation(ofRun, async ({ id }, { workspace }) => {
  const batches: RunEvent[][] = [];
  for (let offset = 0; ;) {
    const { events, next } = await readEvents(runFolder(workspace, id), offset);
    if (next === offset) return batches.flat();
    batches.push(events);
    offset = next;
  }
});

/** What the run has produced, by path in its folder. */
export const files = operation(ofRun, async ({ id }, { workspace }) =>
  (await import('../runs/outputs')).listOutputs(runFolder(workspace, id)),
);

export const readFile = operation(
  ofRun.extend({ path: z.string(), offset: z.int().min(0).default(0), length: z.int().min(0).optional() }),
  async ({ id, path, offset, length }, { workspace }): Promise<Uint8Array> => {
    const file = runFile(workspace, id, path);
    const wanted = Math.min(length ?? Infinity, (await stat(file)).size - offset);
    if (wanted > MAX_READ_BYTES)
      throw new UserError(`${file} is read at most ${formatBytes(MAX_READ_BYTES)} at a time.`);
    return (await readSlice(file, offset, Math.max(0, wanted))).bytes;
  },
);

/** The plan that a rank ran. */
export const plan = operation(
  ofRun.extend({ rank: z.int().min(0).default(0) }),
  async ({ id, rank }, { workspace }): Promise<unknown> =>
    JSON.parse(await readText(runFile(workspace, id, planFile(rank)), MAX_READ_BYTES)),
);

/** The lines around a range of bytes. A negative offset counts from the end. */
export const logPage = operation(
  ofLog.extend({ offset: z.int(), length: z.int().min(2).max(MAX_READ_BYTES) }),
  ({ id, log, offset, length }, { workspace }) => readLogPage(runFile(workspace, id, `${log}.log`), offset, length),
);

export const search = operation(
  ofLog.extend({ text: z.string().min(1).max(1000), from: z.int().min(0), backward: z.boolean().default(false) }),
  ({ id, log, ...query }, { workspace, signal }) => searchLog(runFile(workspace, id, `${log}.log`), query, signal),
);

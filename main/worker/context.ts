import { appendFileSync, fstatSync, openSync, writeSync } from 'node:fs';
import { isAbsolute, join, relative } from 'node:path';
import type { RunEventBody } from '../runs/events';
import { EVENTS_FILE, below, planFile } from '../runs/folder';
import { writeAtomic } from '../support/files';
import type { WorkloadContext } from '../workloads/workload';
import { ProgressMeter } from './progress';

type Given = Pick<WorkloadContext, 'rank' | 'size' | 'cores' | 'resume' | 'signal' | 'pause'>;

/** Writes are synchronous, since a workload may keep the event loop busy for minutes. */
function openEvents(dir: string): (event: RunEventBody) => void {
  const file = openSync(join(dir, EVENTS_FILE), 'a');
  // An earlier attempt may have died in the middle of a line.
  if (fstatSync(file).size > 0) writeSync(file, '\n');
  return (event) => appendFileSync(file, `${JSON.stringify({ time: Date.now(), ...event })}\n`);
}

/** Events and plans go to `records`. */
export type Folders = Record<'records' | 'results' | 'checkpoints', string>;

export interface Recording {
  context: WorkloadContext;
  append(event: RunEventBody): void;
  flush(): void;
}

export function createContext(folders: Folders, attempt: number, given: Given): Recording {
  const { rank, size } = given;
  const append = rank === 0 ? openEvents(folders.records) : () => {};
  const meter = new ProgressMeter((progress) => append({ type: 'progress', ...progress }));
  const nameIn = (folder: keyof Folders, name: string): string =>
    isAbsolute(name) ? relative(folders[folder], name) : name;
  const pathIn = (folder: keyof Folders, name: string): string => below(folders[folder], nameIn(folder, name));
  const context: WorkloadContext = {
    ...given,
    progress: (done, total, label) => meter.update(done, total, label, performance.now()),
    log: (line) => void (rank === 0 && process.stdout.write(`${line}\n`)),
    emit: (name, data) => append({ type: 'data', name, data }),
    resultPath: (name) => pathIn('results', name),
    checkpointPath: (name) => pathIn('checkpoints', name),
    announceResult: (name) => append({ type: 'result', name: nameIn('results', name) }),
    announceCheckpoint: (name) => append({ type: 'checkpoint', name: nameIn('checkpoints', name) }),
    async saveResult(name, content) {
      await writeAtomic(context.resultPath(name), content);
      context.announceResult(name);
    },
    async saveCheckpoint(name, content) {
      await writeAtomic(context.checkpointPath(name), content);
      context.announceCheckpoint(name);
    },
    async savePlan(plan) {
      await writeAtomic(join(folders.records, planFile(rank)), JSON.stringify(plan));
      append({ type: 'plan' });
    },
  };
  append({ type: 'started', attempt, ranks: size });
  return { context, append, flush: () => meter.flush() };
}

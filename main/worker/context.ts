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

export function createContext(dir: string, attempt: number, given: Given): { context: WorkloadContext; flush(): void } {
  const { rank, size } = given;
  const append = rank === 0 ? openEvents(dir) : () => {};
  const meter = new ProgressMeter((progress) => append({ type: 'progress', ...progress }));
  const nameIn = (folder: string, name: string): string =>
    isAbsolute(name) ? relative(join(dir, folder), name) : name;
  const pathIn = (folder: string, name: string): string => below(dir, `${folder}/${nameIn(folder, name)}`);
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
      await writeAtomic(join(dir, planFile(rank)), JSON.stringify(plan));
      append({ type: 'plan' });
    },
  };
  append({ type: 'started', attempt, ranks: size });
  return { context, flush: () => meter.flush() };
}

import { readFile, readdir } from 'node:fs/promises';
import { join } from 'node:path';

/**
 * The files in `status/` hold lines of `WORD SECONDS [VALUE]`, and each file has one writer: `ATTEMPT[.TASK]` the
 * supervisor, `ATTEMPT.submit` the submission, `ATTEMPT.rankN` a worker. `ATTEMPT.stop` asks workers to stop.
 */
export type StatusLine = [file: string, line: string];

export type StopCause = 'timeout' | 'signal';

/** One start of the script. A job array has many. */
export interface TaskStatus {
  startedAt: number;
  /** Above one when Slurm requeued the job. */
  starts: number;
  deadline?: number;
  stopped?: StopCause;
  exitCode?: number;
  endedAt?: number;
}

export interface Status {
  tasks: TaskStatus[];
  claimedAt?: number;
  jobId?: string;
  refusal?: string;
  summary?: Record<string, unknown>;
  /** The first that any rank reported. */
  error?: string;
  interrupted?: StopCause;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function parseStatus(lines: StatusLine[], attempt: number): Status {
  const status: Omit<Status, 'tasks'> = {};
  const tasks = new Map<string, TaskStatus>();
  let errorTime = Infinity;
  for (const [file, line] of lines) {
    // The shell writes the time with the decimal mark of its locale.
    const match = /^(\w+) (\d+(?:[.,]\d+)?) ?(.*)$/s.exec(line);
    if (!match || file.split('.')[0] !== `${attempt}`) continue;
    const [, word, seconds, value] = match;
    const time = Math.round(Number(seconds.replace(',', '.')) * 1000);
    const task = tasks.get(file);
    const cause = value === 'timeout' ? 'timeout' : 'signal';
    if (word === 'started') tasks.set(file, { startedAt: time, starts: (task?.starts ?? 0) + 1 });
    else if (word === 'deadline' && task) task.deadline = Number(value) * 1000 || undefined;
    else if (word === 'stopped' && task) task.stopped = cause;
    else if (word === 'exited' && task && /^\d+$/.test(value)) [task.exitCode, task.endedAt] = [Number(value), time];
    else if (word === 'claimed') status.claimedAt = time;
    else if (word === 'submitted' && /^\d+$/.test(value)) status.jobId = value;
    else if (word === 'refused') status.refusal = value;
    // When one rank leaves at the time limit, the launcher signals the others.
    else if (word === 'interrupted' && status.interrupted !== 'timeout') status.interrupted = cause;
    else if (word === 'summary') status.summary = parseJson(value) as Status['summary'];
    else if (word === 'error' && time < errorTime)
      [status.error, errorTime] = [String(parseJson(value) ?? value), time];
  }
  return { ...status, tasks: [...tasks.values()] };
}

/** The workers' files are listed after the others are read, so an exit is never seen without their last words. */
export async function readStatus(dir: string, attempt: number): Promise<Status> {
  const read = async (ofWorkers: boolean): Promise<StatusLine[]> => {
    const files = await readdir(join(dir, 'status')).catch(() => []);
    const perFile = files
      .filter((file) => file.includes('.rank') === ofWorkers)
      .map(async (file) => {
        const text = await readFile(join(dir, 'status', file), 'utf8').catch(() => '');
        return text.split('\n').map((line): StatusLine => [file, line]);
      });
    return (await Promise.all(perFile)).flat();
  };
  return parseStatus([...(await read(false)), ...(await read(true))], attempt);
}

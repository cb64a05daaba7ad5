import { locate } from '../../support/locations';
import type { Job } from '../job';
import { JobError } from '../job-error';
import { sweepSize } from '../sweep';
import { quote, type Lines } from './shell';
import { quoteWithSweep } from './sweep';

export interface Workers {
  /** The worker's command with its run folder. Without it, the script finds a worker by itself. */
  worker?: () => string[];
}

/** What a rank becomes. */
export interface Program {
  /** What must come before the command. */
  prepare: Lines;
  /** Shell words. */
  command: string;
}

function findWorker(): Lines {
  const worker = quote(locate('worker'));
  return [
    '# The Slipway that wrote this script, or else the one on PATH.',
    `local worker=(env ELECTRON_RUN_AS_NODE=1 ${quote(process.execPath)} ${worker})`,
    `[[ -e ${worker} ]] || worker=(slipway worker)`,
  ];
}

export function programOf(job: Job, index: number, { worker }: Workers): Program {
  const { name, executable, arguments: args, workloadTemplate } = job.groups[index];
  if (executable !== undefined) {
    const words = [executable, ...args].map((word) => quoteWithSweep(word, job));
    return { prepare: [], command: [...(executable.startsWith('-') ? ['--'] : []), ...words].join(' ') };
  }
  if (workloadTemplate === undefined) {
    throw new JobError(`Group "${name}" has nothing to run. Give it an executable or a workload.`, ['groups', index]);
  }
  if (!worker) return { prepare: findWorker(), command: `"\${worker[@]}" . ${quote(workloadTemplate)}` };
  // A run's folder holds the settings, unless they differ from point to point.
  return {
    prepare: [],
    command: [...worker(), ...(sweepSize(job) > 1 ? [workloadTemplate] : [])].map(quote).join(' '),
  };
}

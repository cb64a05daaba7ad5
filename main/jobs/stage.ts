import { posix } from 'node:path';
import type { Job } from './job';

/** What must be beside the script when it runs, as written. Absolute executables and bare names are the host's own. */
export function stagedFiles(job: Job): string[] {
  const programs = job.groups.flatMap(({ executable }) =>
    executable?.includes('/') && !posix.isAbsolute(executable) ? [executable] : [],
  );
  return [...new Set([...programs, ...job.stage].map((path) => posix.normalize(path)))];
}

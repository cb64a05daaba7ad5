import { parse as parsePath } from 'node:path';
import { parseYaml, problemsError, type Problem } from '../support/yaml';
import { adjustJobDocument } from './document';
import { withKeyHint } from './hints';
import type { Job } from './job';
import { JobError, type KeyPath } from './job-error';
import { normaliseJob } from './normalise';
import { spellingIn } from './pilot';
import { jobSchema } from './schema';
import { atFirstPoint, withWorkloadPoints } from './swept-workload';

export const MAX_JOB_BYTES = 1024 ** 2;

export type JobReading =
  { job: Job; lineOf(path: KeyPath): number; problems?: undefined } | { job?: undefined; problems: Problem[] };

/** A job from YAML or JSON, or its problems by line. A job without a name takes its file's. */
export function readJob(text: string, file: string): JobReading {
  if (text.length > MAX_JOB_BYTES) {
    return { problems: [{ line: 1, message: 'The job is over 1 MiB. Put long scripts and lists in staged files.' }] };
  }
  let written: unknown;
  const remember = (data: unknown): unknown => atFirstPoint((written = data ?? {}));
  const parsed = parseYaml(text, jobSchema, remember, adjustJobDocument);
  if (!parsed.ok)
    return { problems: parsed.problems.map(({ line, message }) => ({ line, message: withKeyHint(message) })) };
  const lineOf = (path: KeyPath): number => parsed.lineOf(spellingIn(written, path));
  try {
    const job = normaliseJob(parsed.value, parsePath(file).name.replace(/\p{Cc}/gu, ' ') || 'job');
    return { job: withWorkloadPoints(job, written), lineOf };
  } catch (error) {
    if (!(error instanceof JobError)) throw error;
    return { problems: [{ line: lineOf(error.path), message: error.message }] };
  }
}

/** As `readJob`, but throws the problems as one error. */
export function parseJob(text: string, file: string): Job {
  const reading = readJob(text, file);
  if (reading.problems) throw problemsError(file, reading.problems);
  return reading.job;
}

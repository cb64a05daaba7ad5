import type { Launcher } from '../../cluster/model';
import { JobError, type Remedy } from '../../jobs/job-error';
import { readJob } from '../../jobs/parse';
import type { Plan } from '../../jobs/plan';
import { writeScript } from '../../jobs/script';
import { problemsError } from '../../support/yaml';
import type { Context } from '../operation';
import { placeAnywhere, placeOn, type Target } from './target';

export interface Finding {
  severity: 'error' | 'warning' | 'info';
  line: number;
  message: string;
  remedies: Remedy[];
}

/** As far as a job gets: a plan if it fits, and a script if it also has something to run. */
export interface Review {
  findings: Finding[];
  plan?: Plan;
  script?: string;
}

type Request = Target & { file: string; text: string; launcher?: Launcher };

/** A design shows both the placement and the script. */
type Wanted = 'plan' | 'script' | 'design';

const isHere = ({ cluster, host }: Target): boolean => cluster === undefined && host === undefined;

export async function review(request: Request, context: Context, wanted: Wanted): Promise<Review> {
  const reading = readJob(request.text, request.file);
  if (reading.problems) {
    return { findings: reading.problems.map((problem) => ({ ...problem, severity: 'error', remedies: [] })) };
  }
  const { job, lineOf } = reading;
  const result: Review = { findings: [] };
  try {
    result.plan = await (wanted === 'script' && isHere(request)
      ? placeAnywhere(job, request.launcher, context)
      : placeOn(job, request, context));
    result.findings = result.plan.notes.map(({ path, ...note }) => ({ ...note, line: lineOf(path), remedies: [] }));
    if (wanted !== 'plan') result.script = writeScript(result.plan);
  } catch (error) {
    if (!(error instanceof JobError)) throw error;
    const { message, path, remedies } = error;
    result.findings.unshift({ severity: 'error', line: lineOf(path), message, remedies });
  }
  return result;
}

/** As `review`, but throws its errors. */
export async function requirePlan(
  request: Request,
  context: Context,
  wanted: Wanted,
): Promise<Review & { plan: Plan }> {
  const { findings, plan, script } = await review(request, context, wanted);
  const errors = findings.filter(({ severity }) => severity === 'error');
  if (!plan || errors.length > 0) throw problemsError(request.file, errors);
  return { findings, plan, script };
}

import type { Job } from '../job';
import type { Plan } from '../plan';
import { PLACEHOLDER, SWEEP_PREFIX, sweepSize } from '../sweep';
import { indent, quote, type Lines } from './shell';

/** The variables that hold the current point. */
export function sweepVariables({ sweep }: Job): string[] {
  const names = Object.keys(sweep).map((name) => SWEEP_PREFIX + name);
  return names.length > 0 ? ['SLIPWAY_SWEEP_INDEX', ...names] : [];
}

/** One bash word, in which {{name}} stands for a parameter's value. Any other braces are text. */
export function quoteWithSweep(text: string, { sweep }: Job): string {
  let word = '';
  let from = 0;
  for (const match of text.matchAll(PLACEHOLDER)) {
    if (!Object.hasOwn(sweep, match[1])) continue;
    word += `${match.index > from ? quote(text.slice(from, match.index)) : ''}"\${${SWEEP_PREFIX}${match[1]}}"`;
    from = match.index + match[0].length;
  }
  return from < text.length || from === 0 ? word + quote(text.slice(from)) : word;
}

/** The last parameter varies fastest. */
function selectPoint(job: Job, index: string): Lines {
  let stride = sweepSize(job);
  return [
    `export SLIPWAY_SWEEP_INDEX=${index}`,
    ...Object.entries(job.sweep).flatMap(([name, values]) => {
      stride /= values.length;
      const position = `SLIPWAY_SWEEP_INDEX${stride > 1 ? ` / ${stride}` : ''} % ${values.length}`;
      return [`values=(${values.map(quote).join(' ')})`, `export ${SWEEP_PREFIX}${name}=\${values[${position}]}`];
    }),
  ];
}

/** Runs `launch` for this array task's point, or for each point in turn. */
export function overSweep({ job, array }: Plan, launch: Lines): Lines {
  if (sweepVariables(job).length === 0) return launch;
  if (array || sweepSize(job) === 1) return [...selectPoint(job, array ? '$SLURM_ARRAY_TASK_ID' : '0'), '', ...launch];
  return [
    '# A point that fails does not stop the others, but fails the job.',
    'set +e',
    'failed=0',
    `for point in {0..${sweepSize(job) - 1}}; do`,
    ...indent([...selectPoint(job, '$point'), '(', ...indent(launch), ')', 'failed=$((failed || $? != 0))']),
    'done',
    '((failed == 0))',
  ];
}

import { basename } from 'node:path';
import type { Program } from '../../compute/device';
import { UserError } from '../../support/errors';
import { Accuracy } from './accuracy';
import type { BlockSolver } from './block-solver';
import { solvePanels } from './panels';
import type { Problem } from './problem';
import type { SolveSettings } from './settings';

type Precision = SolveSettings['precision'];

const UNIT_ROUNDOFF: Record<Precision, number> = { float64: 2 ** -53, float32: 2 ** -24 };
/** Kernels may flush anything smaller to zero. */
const SMALLEST_NORMAL: Record<Precision, number> = { float64: 2 ** -1022, float32: 2 ** -126 };
const LARGEST: Record<Precision, number> = { float64: Number.MAX_VALUE, float32: 2 ** 128 - 2 ** 104 };
export const FEW_DIGITS = 3;
/** Backward errors, in units of roundoff: above the first a solution is refined, and above the second it is refused. */
const [REFINE_ABOVE, REFUSE_ABOVE] = [16, 1000];

export type SystemOutcome =
  | { status: 'solved'; backwardError: number; conditionEstimate: number; logDeterminant: number }
  | { status: 'not-positive-definite'; message: string; block: number; row: number }
  | { status: 'singular' | 'inaccurate'; message: string };

export interface Solution {
  /** This process's rows, in the user's numbering, and NaN for a system that failed. */
  values: Float64Array;
  outcomes: SystemOutcome[];
  refinements: number;
  /** Whether a solved system's condition, with its diagonal scaled to ones, may leave under `FEW_DIGITS` digits. */
  fewDigits: boolean;
}

export interface SolveSteps {
  /** Called before each stage. It may throw, to stop. */
  begin(stage: 'Factoring' | 'Solving' | 'Checking'): Promise<void>;
  replay(phase: 'factor' | 'solve', program: Program): void;
}

const retryWider = (precision: Precision): string => (precision === 'float32' ? 'Use float64.' : 'Check the matrix.');

/** A batch's messages are stored with its results and read on other machines, so they leave the folder out. */
function subject({ source, batched, matrix }: Problem, system: number): string {
  return batched ? `System ${system + 1} of ${matrix.systems} in ${basename(source)}` : source;
}

function notPositiveDefinite(problem: Problem, system: number, failedRow: number, precision: Precision): SystemOutcome {
  const { size, blocks } = problem.matrix;
  const block = Math.ceil(failedRow / size);
  const row = problem.position ? problem.position.indexOf(failedRow - 1) + 1 : failedRow;
  const within = problem.position ? ' after reordering' : `, its row ${failedRow - (block - 1) * size}`;
  const where = `block ${block} of ${blocks}${within}`;
  const message =
    `${subject(problem, system)} is not positive definite${precision === 'float32' ? ' in float32' : ''}: ` +
    `the pivot of row ${row} is not positive (${where}; counted from 1). ${retryWider(precision)}`;
  return { status: 'not-positive-definite', message, block, row };
}

/** Whether underflow may spoil a factor. Refinement would mend the solution, but not the determinant or marginals. */
const underflows = (inverseNorm: number, precision: Precision): boolean =>
  !(inverseNorm * SMALLEST_NORMAL[precision] <= REFUSE_ABOVE * UNIT_ROUNDOFF[precision]);

function outOfRange(name: string, too: 'large' | 'small', precision: Precision): SystemOutcome {
  const message = `${name} has values too ${too} for ${precision}. Scale it ${too === 'large' ? 'down' : 'up'}.`;
  return { status: 'inaccurate', message };
}

/** The first failure, if no system was solved. */
function requireAnySolved(outcomes: (SystemOutcome | undefined)[]): void {
  const failures = outcomes.filter((outcome) => outcome !== undefined && outcome.status !== 'solved');
  if (failures.length < outcomes.length) return;
  throw new UserError(`${failures[0].message}${failures.length > 1 ? ' No other system was solved either.' : ''}`);
}

/** Factors what `solver` has loaded, solves, refines if need be, and judges each answer. Uses up the `rhs`. */
export async function solveProblem(
  problem: Problem,
  solver: BlockSolver,
  precision: Precision,
  steps: SolveSteps,
): Promise<Solution> {
  const { matrix, rhs } = problem;
  const roundoff = UNIT_ROUNDOFF[precision];
  const accuracy = new Accuracy(matrix, solver);

  await steps.begin('Factoring');
  steps.replay('factor', solver.factorProgram);
  const { logDeterminant, failedRow } = solver.pivots();
  const failures = Array.from(failedRow, (row, system) => {
    const norm = accuracy.norms[system];
    // Kernels take each pivot's reciprocal, which may be flushed to zero.
    const huge = row > 0 ? norm * SMALLEST_NORMAL[precision] >= 1 : norm > LARGEST[precision];
    if (huge) return outOfRange(subject(problem, system), 'large', precision);
    if (norm > 0 && underflows(1 / norm, precision)) return outOfRange(subject(problem, system), 'small', precision);
    return row > 0 ? notPositiveDefinite(problem, system, row, precision) : undefined;
  });
  requireAnySolved(failures);

  await steps.begin('Solving');
  const { errors, refinements } = solvePanels(problem, solver, accuracy, {
    tolerance: REFINE_ABOVE * roundoff,
    replay: (program) => steps.replay('solve', program),
  });

  await steps.begin('Checking');
  const { conditions, inverseNorms } = accuracy.condition();
  const losesDigits = (condition: number): boolean => !(condition * roundoff < 10 ** -FEW_DIGITS);
  const doubtful = conditions.some((condition, system) => !failures[system] && losesDigits(condition));
  const scaled = doubtful ? accuracy.scaledCondition() : conditions;

  const outcomes = failures.map((failure, system): SystemOutcome => {
    if (failure) return failure;
    const [backwardError, conditionEstimate] = [errors[system], conditions[system]];
    const [name, remedy] = [subject(problem, system), retryWider(precision)];
    if (!(conditionEstimate * roundoff < 1) && scaled[system] * roundoff >= 1) {
      const estimate = `its condition number is about ${conditionEstimate.toExponential(1)}`;
      return {
        status: 'singular',
        message: `${name} is singular to ${precision}: ${estimate}, so no digit of an answer would hold. ${remedy}`,
      };
    }
    if (underflows(inverseNorms[system], precision)) return outOfRange(name, 'small', precision);
    if (backwardError <= REFUSE_ABOVE * roundoff)
      return { status: 'solved', backwardError, conditionEstimate, logDeterminant: logDeterminant[system] };
    const rescale = 'Scale the matrix or the right-hand side.';
    const message = Number.isFinite(backwardError)
      ? `${name} has a backward error of ${backwardError.toExponential(1)}, too large for ${precision}. ` +
        (precision === 'float32' ? remedy : `Its solution may underflow. ${rescale}`)
      : `${name} has a solution beyond the range of ${precision}. ${rescale}`;
    return { status: 'inaccurate', message };
  });
  requireAnySolved(outcomes);
  const fewDigits = outcomes.some(
    ({ status }, system) => status === 'solved' && losesDigits(conditions[system]) && losesDigits(scaled[system]),
  );
  return { values: blankFailures(rhs.values, outcomes), outcomes, refinements, fewDigits };
}

/** Puts NaN in place of the values of each system that was not solved. */
export function blankFailures(values: Float64Array, outcomes: SystemOutcome[]): Float64Array {
  const length = values.length / outcomes.length;
  outcomes.forEach(
    ({ status }, system) => status !== 'solved' && values.fill(NaN, system * length, (system + 1) * length),
  );
  return values;
}

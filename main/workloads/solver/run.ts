import type { Device } from '../../compute/device';
import { defaultThreads, openDevice } from '../../compute/devices';
import { runMeasured } from '../../compute/inspection/timing';
import type { Plan } from '../../compute/planner/plan';
import { ArrayReader } from '../../formats/array-reader';
import { formatBytes, formatCount } from '../../support/units';
import type { Workload, WorkloadContext } from '../workload';
import { BlockSolver } from './block-solver';
import { devicesFor, SOLVER_DEVICES } from './cost';
import { saveMarginals, saveReport, saveSolution } from './outputs';
import { listNames } from './named-arrays';
import { panelWidth } from './panels';
import { type Problem, readProblem } from './problem';
import { ALONE, joinRanks, largestOver, type Ranks } from './ranks';
import { levelTimes, MAX_LISTED_SYSTEMS, outline, type SolveSummary } from './report';
import type { SolveSettings } from './settings';
import { blankFailures, FEW_DIGITS, solveProblem, type SystemOutcome } from './solve';

const STAGES = ['Reading', 'Loading', 'Factoring', 'Solving', 'Checking', 'Inverting', 'Writing'] as const;
/** Timing each dispatch of a longer plan would slow it. */
const MAX_TIMED_DISPATCHES = 2000;
const MAX_LOGGED_FAILURES = 10;

async function begin(context: WorkloadContext, stage: (typeof STAGES)[number]): Promise<void> {
  context.progress(STAGES.indexOf(stage), STAGES.length, stage);
  await context.pause();
  context.signal.throwIfAborted();
}

function describe({ matrix, batched, position, columns, allOnes }: Problem): string {
  const systems = batched ? `${formatCount(matrix.systems, 'system')} of ` : '';
  const blocks = `${formatCount(matrix.blocks, 'block')} of size ${matrix.size}${position ? ', after reordering' : ''}`;
  const sides = allOnes ? 'the right-hand side is all ones' : formatCount(columns, 'right-hand side');
  return `${systems}${formatCount(matrix.order, 'row')} in ${blocks}; ${sides}.`;
}

type Figures = Pick<
  SolveSummary,
  'backwardError' | 'conditionEstimate' | 'logDeterminant' | 'solved' | 'failed' | 'firstFailure'
>;

function figuresOf(outcomes: SystemOutcome[]): Figures {
  const solved = outcomes.filter((outcome) => outcome.status === 'solved');
  return {
    backwardError: solved.reduce((worst, { backwardError }) => Math.max(worst, backwardError), 0),
    conditionEstimate: solved.reduce((worst, { conditionEstimate }) => Math.max(worst, conditionEstimate), 0),
    logDeterminant: solved.reduce((sum, { logDeterminant }) => sum + logDeterminant, 0),
    solved: solved.length,
    failed: outcomes.length - solved.length,
    firstFailure: outcomes.find((outcome) => outcome.status !== 'solved')?.message,
  };
}

function logOutcomes(context: WorkloadContext, outcomes: SystemOutcome[], figures: Figures): void {
  const failures = outcomes.filter((outcome) => outcome.status !== 'solved');
  for (const { message } of failures.slice(0, MAX_LOGGED_FAILURES)) context.log(message);
  const [error, condition] = [figures.backwardError, figures.conditionEstimate].map((value) => value.toExponential(1));
  context.log(`Backward error ${error}; condition about ${condition}.`);
}

/** Each panel of right-hand sides replays the same plan. */
const addTimes = (plan: Plan, earlier?: Plan): Plan => ({
  ...plan,
  milliseconds: plan.milliseconds?.map((time, index) => time + (earlier?.milliseconds?.[index] ?? 0)),
});

async function solveOn(
  device: Device,
  ranks: Ranks,
  problem: Problem,
  settings: SolveSettings,
  context: WorkloadContext,
): Promise<Omit<SolveSummary, 'readMs'>> {
  const { matrix, columns } = problem;
  const { precision } = settings;
  const solver = new BlockSolver(device, matrix, {
    ...settings,
    columns: panelWidth(problem, ranks),
    narrowing: problem.narrowing,
    marginals: Boolean(settings.marginals),
    ranks,
  });
  const { shares, top } = solver.hierarchy;
  const levels = top.length + Math.max(...shares.map((share) => share.levels.length));
  context.log(`${formatCount(levels, 'level')} on ${device.info.name}, in ${formatBytes(solver.plannedBytes)}.`);
  await begin(context, 'Loading');
  solver.load(matrix);

  const plans: Partial<Record<'factor' | 'solve', Plan>> = {};
  const times = { factorMs: 0, solveMs: 0 };
  const { values, outcomes, refinements, fewDigits } = await solveProblem(problem, solver, precision, {
    begin: (stage) => begin(context, stage),
    replay(phase, program) {
      const start = performance.now();
      if (program.plan.dispatches.length > MAX_TIMED_DISPATCHES) program.run();
      else plans[phase] = addTimes(runMeasured(program), plans[phase]);
      times[`${phase}Ms`] += performance.now() - start;
    },
  });
  const figures = figuresOf(outcomes);
  logOutcomes(context, outcomes, figures);
  if (fewDigits)
    context.log(`Warning: at this condition, ${precision} may give fewer than ${FEW_DIGITS} correct digits.`);

  if (settings.marginals) {
    await begin(context, 'Inverting');
    const marginals = blankFailures(solver.marginals(), outcomes);
    await saveMarginals(context, ranks, problem, marginals, settings.marginals);
  }
  await begin(context, 'Writing');
  await context.savePlan(plans.factor ?? solver.factorProgram.plan);
  await saveSolution(context, ranks, problem, values, settings.out);
  await saveReport(context, ranks, problem, outcomes, {
    hasDeviations: Boolean(settings.marginals),
    hierarchy: outline(solver.hierarchy),
    times: levelTimes(plans),
  });
  return {
    order: matrix.order,
    blocks: matrix.blocks,
    blockSize: matrix.size,
    rightHandSides: columns,
    reordered: problem.position !== undefined,
    partitions: shares.length,
    levels,
    device: device.info.name,
    precision,
    ...figures,
    fewDigits,
    refinements,
    ...times,
    peakBytes: device.memory.peakBytes,
    residentBytes: largestOver(ranks, 1024 * process.resourceUsage().maxRSS),
    systems: problem.batched && matrix.systems <= MAX_LISTED_SYSTEMS ? outcomes : undefined,
  };
}

export const run: Workload<SolveSettings> = async (settings, context): Promise<SolveSummary> => {
  await begin(context, 'Reading');
  const threads = settings.threads ?? context.cores ?? defaultThreads();
  const open = (kinds = SOLVER_DEVICES): Promise<Device> =>
    openDevice(settings.device, { threads, precision: settings.precision, kinds });
  // Ranks need their device to read. A lone process chooses once it knows the problem's size.
  let device = settings.device !== 'auto' || context.size > 1 ? await open() : undefined;
  const ranks = device && context.size > 1 ? joinRanks(device) : ALONE;
  const reader = new ArrayReader({ readers: ranks, threads });
  try {
    const start = performance.now();
    const problem = await readProblem(reader, ranks, settings);
    const readMs = performance.now() - start;
    context.log(describe(problem));
    if (problem.allOnes && problem.unread.length > 0) {
      context.log(`Warning: ${problem.source} has no array named "rhs". Not read: ${listNames(problem.unread)}.`);
    }
    device ??= await open(devicesFor(problem.matrix, { ...problem, marginals: Boolean(settings.marginals), threads }));
    const summary = await solveOn(device, ranks, problem, settings, context);
    context.progress(STAGES.length, STAGES.length, 'Writing');
    return { ...summary, readMs };
  } finally {
    ranks.close();
    device?.close();
    await reader.close();
  }
};

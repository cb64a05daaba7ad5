import { existsSync } from 'node:fs';
import type { Precision } from '../../compute/dtype';
import { parseStoredPlan } from '../../compute/inspection/stored-plan';
import type { Plan, Policy } from '../../compute/planner/plan';
import { planGraph, schedule } from '../../compute/planner/planner';
import { readProgram, type TensorProgram } from '../../compute/programs/program';
import { MAX_PROGRAM_BYTES } from '../../compute/programs/schema';
import { ReferenceDevice } from '../../compute/reference/device';
import { planFile, runFile } from '../../runs/folder';
import { UserError } from '../../support/errors';
import { readText } from '../../support/files';
import { problemsError } from '../../support/yaml';
import type { ProgramSource, Source } from './inputs';

const MAX_PLAN_BYTES = 256 * 1024 ** 2;

/** The screen asks about one text many times over: for its problems, its plan, and each barrier that is clicked. */
function rememberingLast<Args extends unknown[], Result>(make: (...args: Args) => Result): (...args: Args) => Result {
  let last: { args: Args; result: Result } | undefined;
  return (...args) => {
    if (!last || args.some((arg, index) => arg !== last?.args[index])) last = { args, result: make(...args) };
    return last.result;
  };
}

export const readOnce = rememberingLast(readProgram);
const parseOnce = rememberingLast(parseStoredPlan);
const planOnce = rememberingLast(({ graph }: TensorProgram) => planGraph(graph, new ReferenceDevice().info).plan);
const scheduleOnce = rememberingLast(schedule);

export async function loadProgram(source: ProgramSource, precision: Precision = 'float32'): Promise<TensorProgram> {
  const program = readOnce('text' in source ? source.text : await readText(source.file, MAX_PROGRAM_BYTES), precision);
  if ('problems' in program) throw problemsError('file' in source ? source.file : 'program', program.problems);
  return program;
}

export function countRanks(workspace: string, runId: string): number {
  let ranks = 0;
  while (existsSync(runFile(workspace, runId, planFile(ranks)))) ranks++;
  return ranks;
}

async function originalPlan(workspace: string, source: Source): Promise<Plan> {
  if (!('runId' in source)) return planOnce(await loadProgram(source));
  const file = runFile(workspace, source.runId, planFile(source.rank));
  if (!existsSync(file)) {
    throw new UserError(
      `Run ${source.runId} has no plan for rank ${source.rank}. Solves, simulations and training store one.`,
    );
  }
  return parseOnce(await readText(file, MAX_PLAN_BYTES), file);
}

export async function loadPlan(workspace: string, source: Source, policy?: Policy): Promise<Plan> {
  const plan = await originalPlan(workspace, source);
  return policy === undefined || policy === plan.policy ? plan : scheduleOnce(plan, policy);
}

/** The plans of all of a run's ranks, or the one plan of a program. */
export async function loadRanks(workspace: string, source: Source, policy?: Policy): Promise<Plan[]> {
  if (!('runId' in source)) return [await loadPlan(workspace, source, policy)];
  const plans: Plan[] = [];
  const ranks = Math.max(1, countRanks(workspace, source.runId));
  for (let rank = 0; rank < ranks; rank++) plans.push(await loadPlan(workspace, { ...source, rank }, policy));
  return plans;
}

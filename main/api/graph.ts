import { z } from 'zod';
import { explainHazards } from '../compute/inspection/explain';
import { splitTime, type TimeSplit } from '../compute/inspection/timing';
import { chromeTrace } from '../compute/inspection/trace';
import { POLICIES, type Plan, type Policy } from '../compute/planner/plan';
import { schedule } from '../compute/planner/planner';
import type { Problem } from '../support/yaml';
import { ofPlan, runInput } from './graph/inputs';
import { runProgram } from './graph/run';
import { countRanks, loadPlan, loadRanks, readOnce } from './graph/source';
import { operation } from './operation';

export type { ExplainedHazard, HazardEnd, ViewLink } from '../compute/inspection/explain';
export type { Hazard, HazardKind, PlanDispatch, PlanStorage, PlanView } from '../compute/planner/plan';
export type { ProgramRun } from './graph/run';
export type { Plan, Policy, TimeSplit };

export interface PolicyOutcome {
  policy: Policy;
  barriers: number;
  missed: number;
  arenaBytes: number;
}

export interface PlanReport {
  plan: Plan;
  /** The critical path's length minus one. */
  fewestBarriers: number;
  policies: PolicyOutcome[];
  ranks: number;
}

/** A program's problems, for an editor. */
export const check = operation(z.object({ text: z.string() }), ({ text }): Problem[] => {
  const program = readOnce(text, 'float32');
  return 'problems' in program ? program.problems : [];
});

/** The plan of a program or of one rank of a run, beside what each policy would make of it. Nothing is run. */
export const plan = operation(ofPlan, async ({ source, policy }, { workspace }): Promise<PlanReport> => {
  const chosen = await loadPlan(workspace, source, policy);
  const policies = POLICIES.map((each) => {
    const { barriers, missed, memory } = each === chosen.policy ? chosen : schedule(chosen, each);
    return { policy: each, barriers, missed: missed.length, arenaBytes: memory.arenaBytes };
  });
  const ranks = 'runId' in source ? countRanks(workspace, source.runId) : 1;
  return { plan: chosen, fewestBarriers: Math.max(0, chosen.criticalPath.length - 1), policies, ranks };
});

/** The hazards of a barrier (barrier i follows level i) or of a dispatch, those missed, or the ordering edges. */
export const hazards = operation(
  ofPlan.extend({
    of: z.union([z.object({ barrier: z.int() }), z.object({ dispatch: z.int() }), z.enum(['missed', 'ordering'])]),
    limit: z.int().min(1).max(1000).default(50),
  }),
  async ({ source, policy, of, limit }, { workspace }) =>
    explainHazards(await loadPlan(workspace, source, policy), of, limit),
);

/** Runs a program, unless its plan misses a hazard. */
export const run = operation(runInput, runProgram);

/** Each rank's time in kernels, in exchanges and waiting, where the run measured it. */
export const rankTimes = operation(
  z.object({ runId: z.string() }),
  async ({ runId }, { workspace }): Promise<(TimeSplit | undefined)[]> =>
    (await loadRanks(workspace, { runId, rank: 0 })).map(splitTime),
);

/** Chrome trace JSON of all ranks. For a program, pass the times that `run` measured. */
export const trace = operation(
  ofPlan.extend({ milliseconds: z.array(z.number()).optional() }),
  async ({ source, policy, milliseconds }, { workspace }): Promise<string> => {
    const ranks = await loadRanks(workspace, source, policy);
    const fits = ranks.length === 1 && milliseconds?.length === ranks[0].dispatches.length;
    return chromeTrace(fits ? [{ ...ranks[0], milliseconds }] : ranks);
  },
);

import { z } from 'zod';
import { UserError } from '../../support/errors';
import { MAX_RANK } from '../layout';
import { HAZARD_KINDS, PLAN_FORMAT, POLICIES, type Plan } from '../planner/plan';
import { schedule } from '../planner/planner';

const count = z.int().min(0);
const extents = z.array(count).max(MAX_RANK);

/** The parts from which the rest of a plan follows. */
const stored = z.object({
  format: z.literal(PLAN_FORMAT),
  policy: z.enum(POLICIES),
  storages: z.array(
    z.object({
      name: z.string(),
      dtype: z.enum(['float64', 'float32', 'bfloat16', 'int32']),
      bytes: count,
      arenaOffset: count.optional(),
      firstLevel: count,
      lastLevel: count,
    }),
  ),
  views: z.array(
    z.object({
      storage: count,
      offset: count,
      shape: extents,
      strides: extents,
      name: z.string().optional(),
      parent: count.optional(),
      step: z.string().optional(),
    }),
  ),
  dispatches: z.array(
    z.object({
      operation: z.string(),
      scope: z.string(),
      level: count,
      inputs: z.array(count),
      outputs: z.array(count),
      attributes: z.record(z.string(), z.union([z.number(), z.boolean(), z.string(), z.array(z.number())]).catch(NaN)),
    }),
  ),
  hazards: z.array(
    z.object({
      kind: z.enum(HAZARD_KINDS),
      from: count,
      to: count,
      fromView: count,
      toView: count,
      reason: z.string().optional(),
    }),
  ),
  summarised: z.boolean(),
  approximate: z.boolean(),
  milliseconds: z.array(z.number()).optional(),
});

const consistent = stored.refine(
  ({ storages, views, dispatches, hazards, milliseconds }) =>
    views.every(({ storage, parent = -1 }, index) => storage < storages.length && parent < index) &&
    dispatches.every(({ inputs, outputs }) => [...inputs, ...outputs].every((view) => view < views.length)) &&
    hazards.every(
      ({ from, to, fromView, toView }) =>
        from < to && to < dispatches.length && Math.max(fromView, toView) < views.length,
    ) &&
    (milliseconds ?? dispatches).length === dispatches.length,
);

/** A run's plan, to be shown and never run. Levels and offsets are derived again, so a damaged file cannot mislead. */
export function parseStoredPlan(text: string, file: string): Plan {
  try {
    const plan = consistent.parse(JSON.parse(text));
    return schedule(plan, plan.policy);
  } catch {
    throw new UserError(`${file} is not a whole plan of format ${PLAN_FORMAT}. Run the job again to get one.`);
  }
}

import type { Program } from '../device';
import type { Plan } from '../planner/plan';
import { roleOf } from '../planner/segments';

/** Replays once, with the usual effects, and gives the plan with each dispatch's time, for a run to store. */
export function runMeasured(program: Program): Plan {
  return { ...program.plan, milliseconds: program.profile() };
}

/** Milliseconds in kernels, in starting collectives, and in waiting for them. */
export interface TimeSplit {
  compute: number;
  exchange: number;
  wait: number;
}

export function splitTime({ dispatches, milliseconds }: Plan): TimeSplit | undefined {
  if (!milliseconds) return undefined;
  const totals = { kernels: 0, start: 0, wait: 0 };
  dispatches.forEach((dispatch, index) => (totals[roleOf(dispatch)] += milliseconds[index]));
  return { compute: totals.kernels, exchange: totals.start, wait: totals.wait };
}

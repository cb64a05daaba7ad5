import { BYTES } from '../dtype';
import { forEachPosition, sizeOf, spanOf, type Layout } from '../layout';
import { surelyCovers } from '../planner/overlap';
import type { Hazard, HazardKind, Plan } from '../planner/plan';

/** One link of a chain of views. The first is the base, which has no step. */
export interface ViewLink extends Layout {
  name?: string;
  step?: string;
}

export interface HazardEnd {
  dispatch: number;
  operation: string;
  scope: string;
  level: number;
  views: ViewLink[];
}

export interface ExplainedHazard {
  kind: HazardKind;
  /** Why an ordering edge was added. */
  reason?: string;
  storage: string;
  /** The bytes that both views touch. If not `exact`, it is an upper bound. */
  bytes: number;
  exact: boolean;
  from: HazardEnd;
  to: HazardEnd;
  missed: boolean;
  critical: boolean;
}

/** Views that span more elements than this are not compared element by element. */
const COUNT_LIMIT = 1 << 18;

/** Without repeats of broadcast elements. */
const distinct = ({ offset, shape, strides }: Layout): Layout => ({
  offset,
  strides,
  shape: shape.map((extent, dim) => (strides[dim] === 0 ? Math.min(extent, 1) : extent)),
});

function sharedElements(first: Layout, second: Layout): { count: number; exact: boolean } {
  const [small, large] = [first, second].map(distinct).sort((a, b) => sizeOf(a.shape) - sizeOf(b.shape));
  if (surelyCovers(large, small)) return { count: sizeOf(small.shape), exact: true };
  if (spanOf(small) > COUNT_LIMIT || sizeOf(large.shape) > COUNT_LIMIT)
    return { count: sizeOf(small.shape), exact: false };
  const marks = new Uint8Array(spanOf(small));
  let count = 0;
  forEachPosition(small, (at) => (marks[at - small.offset] = 1));
  forEachPosition(large, (at) => (count += marks[at - small.offset] ?? 0));
  return { count, exact: true };
}

function chainOfViews({ views }: Plan, view: number): ViewLink[] {
  const chain: ViewLink[] = [];
  for (let next: number | undefined = view; next !== undefined; next = views[next].parent) {
    const { name, step, offset, shape, strides } = views[next];
    chain.push({ name, step, offset, shape, strides });
  }
  return chain.reverse();
}

export type HazardChoice = { barrier: number } | { dispatch: number } | 'missed' | 'ordering';

/**
 * The hazards that a barrier covers (barrier i follows level i), that involve a dispatch, that were missed, or that are
 * ordering edges. Those on the critical path come first, and then those between the nearest levels.
 */
export function explainHazards(
  plan: Plan,
  choice: HazardChoice,
  limit: number,
): { total: number; hazards: ExplainedHazard[] } {
  const levelOf = (dispatch: number): number => plan.dispatches[dispatch].level;
  const distance = ({ from, to }: Hazard): number => levelOf(to) - levelOf(from);
  const next = new Map(plan.criticalPath.map((dispatch, index) => [dispatch, plan.criticalPath[index + 1]]));
  const critical = ({ from, to }: Hazard): boolean => next.get(from) === to;
  const chosen = plan.hazards.filter((hazard) => {
    if (choice === 'missed') return distance(hazard) <= 0;
    if (choice === 'ordering') return hazard.kind === 'ordering';
    if ('dispatch' in choice) return hazard.from === choice.dispatch || hazard.to === choice.dispatch;
    return levelOf(hazard.from) <= choice.barrier && choice.barrier < levelOf(hazard.to);
  });
  chosen.sort((a, b) => Number(critical(b)) - Number(critical(a)) || distance(a) - distance(b));

  const end = (dispatch: number, view: number): HazardEnd => {
    const { operation, scope, level } = plan.dispatches[dispatch];
    return { dispatch, operation, scope, level, views: chainOfViews(plan, view) };
  };
  const hazards = chosen.slice(0, limit).map((hazard): ExplainedHazard => {
    const { kind, reason, fromView, toView } = hazard;
    const { name, dtype } = plan.storages[plan.views[fromView].storage];
    const { count, exact } = sharedElements(plan.views[fromView], plan.views[toView]);
    return {
      kind,
      reason,
      storage: name,
      bytes: count * BYTES[dtype],
      exact,
      from: end(hazard.from, fromView),
      to: end(hazard.to, toView),
      missed: distance(hazard) <= 0,
      critical: critical(hazard),
    };
  });
  return { total: chosen.length, hazards };
}

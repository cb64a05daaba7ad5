import { BYTES } from '../dtype';
import { sizeOf, spanOf, type Layout } from '../layout';
import { ElementHistory, SMALLEST_SUMMARY, ViewHistory, type Access, type Budget, type History } from './histories';
import type { Hazard, HazardKind, Plan, PlanStorage } from './plan';

export interface OrderingEdge {
  view: number;
  reason: string;
}

type Program = Pick<Plan, 'storages' | 'views' | 'dispatches'>;
type Ordering = readonly (readonly OrderingEdge[])[];
type Found = Pick<Plan, 'hazards' | 'summarised' | 'approximate'>;

const lengthOf = ({ bytes, dtype }: PlanStorage): number => bytes / BYTES[dtype];

const asInterval = (view: Layout): Layout => ({ offset: view.offset, shape: [spanOf(view)], strides: [1] });

/** A storage is followed by element if it has many accesses, which touch at most this many elements on average. */
const [MANY_ACCESSES, FEW_ELEMENTS] = [24, 48];

/** Rather than lengthen the chain, the planner follows about this many elements in all, one by one. */
const AFFORDABLE_ELEMENTS = 2 ** 22;

/** The elements touched per access of each storage, or infinity where following them cannot pay. */
function elementsPerAccess({ storages, views, dispatches }: Program, layouts: readonly Layout[]): number[] {
  const [accesses, elements] = [storages.map(() => 0), storages.map(() => 0)];
  for (const { inputs, outputs } of dispatches) {
    for (const view of inputs.concat(outputs)) {
      accesses[views[view].storage]++;
      elements[views[view].storage] += sizeOf(layouts[view].shape);
    }
  }
  return storages.map((storage, index) =>
    accesses[index] < MANY_ACCESSES ? Infinity : Math.max(lengthOf(storage), elements[index]) / accesses[index],
  );
}

/** Of one dispatch's hazards, those that decide its level: under levelling, and under a policy of program order. */
function decisive(hazards: Hazard[], levels: Int32Array): Hazard[] {
  const deepest = hazards.reduce((a, b) => (levels[b.from] > levels[a.from] ? b : a));
  const latest = hazards.reduce((a, b) => (b.from > a.from ? b : a));
  return hazards.filter((hazard) => hazard === deepest || hazard === latest || hazard.kind === 'ordering');
}

/** With `exactOnly`, it stops at the first group of accesses that is treated as one interval. */
function follow(
  { storages, views, dispatches }: Program,
  ordering: Ordering,
  layouts: readonly Layout[],
  byElement: readonly boolean[],
  exactOnly = false,
): Found {
  const levels = new Int32Array(dispatches.length);
  const allowance = 50_000 + 4 * dispatches.length;
  const budget: Budget = { pairs: allowance, summarised: false, levelOf: (index) => levels[index] };
  const histories = storages.map((storage, index): History =>
    byElement[index] ? new ElementHistory(lengthOf(storage)) : new ViewHistory(budget),
  );
  const historyOf = (view: number): History => histories[views[view].storage];
  const hazards: Hazard[] = [];
  const linkedTo = new Int32Array(dispatches.length).fill(-1);
  let pruned = false;

  for (let to = 0; to < dispatches.length && !(exactOnly && budget.summarised); to++) {
    const { inputs, outputs } = dispatches[to];
    const first = hazards.length;
    const link =
      (kind: HazardKind, toView: number, reason?: string) =>
      ({ dispatch: from, view: fromView }: Access): void => {
        if (from === to || linkedTo[from] === to) return;
        linkedTo[from] = to;
        levels[to] = Math.max(levels[to], levels[from] + 1);
        hazards.push(reason ? { kind, from, to, fromView, toView, reason } : { kind, from, to, fromView, toView });
      };
    const access = (view: number): Access => ({ dispatch: to, view, layout: layouts[view] });
    for (const view of inputs) historyOf(view).look(layouts[view], link('read-after-write', view));
    for (const view of inputs) historyOf(view).noteRead(access(view));
    for (const view of outputs) {
      historyOf(view).write(access(view), link('write-after-read', view), link('write-after-write', view));
    }
    for (const { view, reason } of ordering[to]) historyOf(view).look(layouts[view], link('ordering', view, reason));
    if (first > allowance && hazards.length - first >= SMALLEST_SUMMARY) {
      hazards.push(...decisive(hazards.splice(first), levels));
      pruned = true;
    }
  }
  return { hazards, summarised: pruned || budget.summarised, approximate: budget.summarised };
}

/** The hazards from the bytes that dispatches touch, in order of the dispatch that waits, and at most one per pair. */
export function findHazards(program: Program, ordering: Ordering, footprints: 'exact' | 'intervals'): Found {
  const layouts = footprints === 'exact' ? program.views : program.views.map(asInterval);
  const costs = elementsPerAccess(program, layouts);
  const accesses = program.dispatches.reduce((sum, { inputs, outputs }) => sum + inputs.length + outputs.length, 0);
  const cheap = costs.map((cost) => cost <= FEW_ELEMENTS);
  const affordable = costs.map((cost, index) => cheap[index] || cost * accesses <= AFFORDABLE_ELEMENTS);
  const canRetry = affordable.some((each, index) => each !== cheap[index]);
  const found = follow(program, ordering, layouts, cheap, canRetry);
  return found.approximate && canRetry ? follow(program, ordering, layouts, affordable) : found;
}

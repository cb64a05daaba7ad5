import { BYTES } from '../dtype';
import { sizeOf, spanOf, type Layout } from '../layout';
import { ElementHistory } from './element-history';
import type { Access, History } from './history';
import type { Hazard, HazardKind, Plan, PlanStorage } from './plan';
import { SMALLEST_SUMMARY, ViewHistory, type Budget } from './view-history';

export interface OrderingEdge {
  view: number;
  reason: string;
}

type Program = Pick<Plan, 'storages' | 'views' | 'dispatches'>;
type Ordering = readonly (readonly OrderingEdge[])[];
type Found = Pick<Plan, 'hazards' | 'summarised' | 'approximate'>;
type Traffic = Record<'length' | 'accesses' | 'elements', number>;

const lengthOf = ({ bytes, dtype }: PlanStorage): number => bytes / BYTES[dtype];

const asInterval = (view: Layout): Layout => ({ offset: view.offset, shape: [spanOf(view)], strides: [1] });

/** A storage is followed by element if it has many accesses, which touch at most this many elements on average. */
const [MANY_ACCESSES, FEW_ELEMENTS] = [24, 48];

/** Rather than lengthen the chain, the planner follows so many elements one by one: in all, or for each access. */
const [AFFORDABLE_ELEMENTS, AFFORDABLE_PER_ACCESS] = [2 ** 23, 128];

/** From this many accesses on, comparing views that may well overlap is not tried before following their elements. */
const CROWD = 1000;

/** How often each storage is accessed, and how many elements that touches in all. */
function trafficOf({ storages, views, dispatches }: Program, layouts: readonly Layout[]): Traffic[] {
  const traffic = storages.map((storage) => ({ length: lengthOf(storage), accesses: 0, elements: 0 }));
  const count = (view: number): void => {
    traffic[views[view].storage].accesses++;
    traffic[views[view].storage].elements += sizeOf(layouts[view].shape);
  };
  for (const { inputs, outputs } of dispatches) {
    inputs.forEach(count);
    outputs.forEach(count);
  }
  return traffic;
}

/** Of one dispatch's hazards, those that decide its level: under levelling, and under a policy of program order. */
function decisive(hazards: Hazard[], levels: Int32Array): Hazard[] {
  const deepest = hazards.reduce((a, b) => (levels[b.from] > levels[a.from] ? b : a));
  const latest = hazards.reduce((a, b) => (b.from > a.from ? b : a));
  return hazards.filter((hazard) => hazard === deepest || hazard === latest || hazard.kind === 'ordering');
}

/** With `exactOnly`, it stops at the first group of accesses that is treated as one interval. */
function follow(
  { views, dispatches }: Program,
  ordering: Ordering,
  layouts: readonly Layout[],
  byElement: readonly (Traffic | false)[],
  exactOnly = false,
): Found {
  const levels = new Int32Array(dispatches.length);
  const allowance = 50_000 + 4 * dispatches.length;
  const budget: Budget = { pairs: allowance, summarised: false, levelOf: (index) => levels[index] };
  const histories = byElement.map((traffic): History =>
    traffic ? new ElementHistory(traffic.length, traffic.elements) : new ViewHistory(budget),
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
  const traffic = trafficOf(program, layouts);
  const allAccesses = traffic.reduce((sum, { accesses }) => sum + accesses, 0);
  const costOf = ({ length, accesses, elements }: Traffic): number =>
    accesses < MANY_ACCESSES ? Infinity : Math.max(length, elements) / accesses;
  const isSmall = (each: Traffic): boolean => costOf(each) <= FEW_ELEMENTS;
  const limit = Math.max(AFFORDABLE_PER_ACCESS, AFFORDABLE_ELEMENTS / allAccesses);
  const isCrowded = ({ length, accesses, elements }: Traffic): boolean => accesses >= CROWD && elements > 2 * length;
  const affordable = traffic.map((each) => costOf(each) <= limit && each);
  const cheap = affordable.map((each) => each && (isSmall(each) || isCrowded(each)) && each);
  const canRetry = affordable.some((each, index) => each !== cheap[index]);
  const found = follow(program, ordering, layouts, cheap, canRetry);
  return found.approximate && canRetry ? follow(program, ordering, layouts, affordable) : found;
}

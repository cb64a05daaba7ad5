import { BYTES } from '../dtype';
import { sizeOf, spanOf, type Layout } from '../layout';
import { ElementHistory, ViewHistory, type Access, type Budget, type History } from './histories';
import type { Hazard, HazardKind, Plan } from './plan';

export interface OrderingEdge {
  view: number;
  reason: string;
}

type Program = Pick<Plan, 'storages' | 'views' | 'dispatches'>;

const asInterval = (view: Layout): Layout => ({ offset: view.offset, shape: [spanOf(view)], strides: [1] });

/** A storage is followed by element if it has many accesses, which touch at most this many elements on average. */
const [MANY_ACCESSES, FEW_ELEMENTS] = [24, 48];

function chooseHistories(
  { storages, views, dispatches }: Program,
  layouts: readonly Layout[],
  budget: Budget,
): History[] {
  const [accesses, elements] = [storages.map(() => 0), storages.map(() => 0)];
  for (const { inputs, outputs } of dispatches) {
    for (const view of inputs.concat(outputs)) {
      accesses[views[view].storage]++;
      elements[views[view].storage] += sizeOf(layouts[view].shape);
    }
  }
  return storages.map(({ bytes, dtype }, index) => {
    const length = bytes / BYTES[dtype];
    const small =
      accesses[index] >= MANY_ACCESSES && Math.max(length, elements[index]) <= FEW_ELEMENTS * accesses[index];
    return small ? new ElementHistory(length) : new ViewHistory(budget);
  });
}

/** The hazards from the bytes that dispatches touch, in order of the dispatch that waits, and at most one per pair. */
export function findHazards(
  program: Program,
  ordering: readonly (readonly OrderingEdge[])[],
  footprints: 'exact' | 'intervals',
): Pick<Plan, 'hazards' | 'summarised'> {
  const { views, dispatches } = program;
  const layouts = footprints === 'exact' ? views : views.map(asInterval);
  const levels = new Int32Array(dispatches.length);
  const budget: Budget = {
    pairs: 50_000 + 4 * dispatches.length,
    summarised: false,
    levelOf: (index) => levels[index],
  };
  const histories = chooseHistories(program, layouts, budget);
  const hazards: Hazard[] = [];
  const linkedTo = new Int32Array(dispatches.length).fill(-1);

  dispatches.forEach(({ inputs, outputs }, to) => {
    const link =
      (kind: HazardKind, toView: number, reason?: string) =>
      ({ dispatch: from, view: fromView }: Access): void => {
        if (from === to || linkedTo[from] === to) return;
        linkedTo[from] = to;
        levels[to] = Math.max(levels[to], levels[from] + 1);
        hazards.push(reason ? { kind, from, to, fromView, toView, reason } : { kind, from, to, fromView, toView });
      };
    const historyOf = (view: number): History => histories[views[view].storage];
    const access = (view: number): Access => ({ dispatch: to, view, layout: layouts[view] });
    for (const view of inputs) historyOf(view).look(layouts[view], link('read-after-write', view));
    for (const view of inputs) historyOf(view).noteRead(access(view));
    for (const view of outputs) {
      historyOf(view).write(access(view), link('write-after-read', view), link('write-after-write', view));
    }
    for (const { view, reason } of ordering[to]) historyOf(view).look(layouts[view], link('ordering', view, reason));
  });
  return { hazards, summarised: budget.summarised };
}

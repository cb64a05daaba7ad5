import { spanOf, type Layout } from '../layout';
import { mayOverlap, surelyCovers } from './overlap';
import type { Hazard, PlanDispatch, PlanView } from './plan';
import { AccessIndex, type Access } from './access-index';

export interface OrderingEdge {
  view: number;
  reason: string;
}

const asInterval = (view: Layout): Layout => ({ offset: view.offset, shape: [spanOf(view)], strides: [1] });

/**
 * Compares each access with the earlier ones to its storage that are still outstanding. An access stops being so once
 * a later write covers it, because whatever conflicts with it then conflicts with that write too.
 */
export function findHazards(
  dispatches: readonly PlanDispatch[],
  views: readonly PlanView[],
  ordering: readonly (readonly OrderingEdge[])[],
  footprints: 'exact' | 'intervals',
): Hazard[] {
  const layouts = footprints === 'exact' ? views : views.map(asInterval);
  const histories: { reads: AccessIndex; writes: AccessIndex }[] = [];
  const historyOf = (view: number): (typeof histories)[number] =>
    (histories[views[view].storage] ??= { reads: new AccessIndex(), writes: new AccessIndex() });
  const hazards: Hazard[] = [];
  const linkedTo = new Int32Array(dispatches.length).fill(-1);

  dispatches.forEach(({ inputs, outputs }, to) => {
    const link = (index: AccessIndex, toView: number, kind: Hazard['kind'], reason?: string): Access[] => {
      const layout = layouts[toView];
      const met = index.near(layout).filter((access) => access.view === toView || mayOverlap(access.layout, layout));
      for (const { dispatch: from, view: fromView } of met) {
        if (from === to || linkedTo[from] === to) continue;
        linkedTo[from] = to;
        hazards.push(reason ? { kind, from, to, fromView, toView, reason } : { kind, from, to, fromView, toView });
      }
      return met;
    };
    for (const view of inputs) link(historyOf(view).writes, view, 'read-after-write');
    for (const view of inputs) historyOf(view).reads.add({ dispatch: to, view, layout: layouts[view] });
    for (const view of outputs) {
      const { reads, writes } = historyOf(view);
      const covered = (access: Access): boolean => access.view === view || surelyCovers(layouts[view], access.layout);
      reads.remove(link(reads, view, 'write-after-read').filter(covered));
      writes.remove(link(writes, view, 'write-after-write').filter(covered));
      writes.add({ dispatch: to, view, layout: layouts[view] });
    }
    for (const { view, reason } of ordering[to]) link(historyOf(view).writes, view, 'ordering', reason);
  });
  return hazards;
}

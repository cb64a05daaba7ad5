import { spanOf, type Layout } from '../layout';
import { AccessIndex, type Indexed } from './access-index';
import type { Access, History, Meet } from './history';
import { mayOverlap, surelyCovers } from './overlap';

/** What the view histories of one plan share. */
export interface Budget {
  /** How many more pairs of overlapping accesses may be listed before groups of them are summarised. */
  pairs: number;
  summarised: boolean;
  levelOf(dispatch: number): number;
}

/** Accesses to the same elements, or a summary of many: their interval, with the deepest and the latest of them. */
interface Entry extends Indexed {
  accesses: Access[];
  retired?: true;
}

export const SMALLEST_SUMMARY = 16;

/** Compares views with one another, at a cost that does not depend on their size. */
export class ViewHistory implements History {
  private readonly reads = new AccessIndex<Entry>();
  private readonly writes = new AccessIndex<Entry>();
  /** A view that is read again and again is compared once. */
  private readsByLayout: Map<string, Entry> | undefined;
  private readCount = 0;

  constructor(private readonly budget: Budget) {}

  look(layout: Layout, meetWrite: Meet): void {
    this.meet(this.writes, layout, meetWrite, false);
  }

  noteRead(access: Access): void {
    if (++this.readCount < SMALLEST_SUMMARY) return this.reads.add(entryOf(access.layout, [access]));
    const { offset, shape, strides } = access.layout;
    const key = `${offset} ${shape.join()} ${strides.join()}`;
    const earlier = (this.readsByLayout ??= new Map<string, Entry>()).get(key);
    if (earlier && !earlier.retired) return void earlier.accesses.push(access);
    const entry = entryOf(access.layout, [access]);
    this.readsByLayout.set(key, entry);
    this.reads.add(entry);
  }

  write(access: Access, meetRead: Meet, meetWrite: Meet): void {
    this.meet(this.reads, access.layout, meetRead, true);
    this.meet(this.writes, access.layout, meetWrite, true);
    this.writes.add(entryOf(access.layout, [access]));
  }

  private meet(index: AccessIndex<Entry>, layout: Layout, meet: Meet, overwrites: boolean): void {
    const remaining: Entry[] = [];
    for (const entry of index.near(layout)) {
      const same = entry.layout === layout;
      if (!same && !mayOverlap(entry.layout, layout)) continue;
      entry.accesses.forEach(meet);
      if (overwrites && (same || surelyCovers(layout, entry.layout))) retire(index, entry);
      else remaining.push(entry);
    }
    const pairs = remaining.reduce((count, { accesses }) => count + accesses.length, 0);
    this.budget.pairs -= pairs;
    if (this.budget.pairs < 0 && pairs >= SMALLEST_SUMMARY) this.summarise(index, remaining);
  }

  private summarise(index: AccessIndex<Entry>, entries: Entry[]): void {
    const { budget } = this;
    const accesses = entries.flatMap((entry) => entry.accesses);
    const deepest = accesses.reduce((a, b) => (budget.levelOf(b.dispatch) > budget.levelOf(a.dispatch) ? b : a));
    const latest = accesses.reduce((a, b) => (b.dispatch > a.dispatch ? b : a));
    const offset = entries.reduce((least, { layout }) => Math.min(least, layout.offset), Infinity);
    const end = entries.reduce((most, entry) => Math.max(most, entry.end), 0);
    for (const entry of entries) retire(index, entry);
    index.add(entryOf({ offset, shape: [end - offset], strides: [1] }, [deepest, latest]));
    budget.summarised = true;
  }
}

function retire(index: AccessIndex<Entry>, entry: Entry): void {
  index.remove(entry);
  entry.retired = true;
}

const entryOf = (layout: Layout, accesses: Access[]): Entry => ({
  layout,
  end: layout.offset + spanOf(layout),
  accesses,
});

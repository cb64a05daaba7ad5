import type { Plan } from './plan';

/** For each storage, the dispatches that begin its life and those that end it. Every other use lies between them. */
function endsOfLife({ storages, views, dispatches, hazards }: Plan): { first: Set<number>; last: Set<number> }[] {
  const used = dispatches.map(({ inputs, outputs }) => new Set([...inputs, ...outputs].map((v) => views[v].storage)));
  const ends = storages.map(() => ({ first: new Set<number>(), last: new Set<number>() }));
  used.forEach((each, dispatch) => {
    for (const storage of each) {
      ends[storage].first.add(dispatch);
      ends[storage].last.add(dispatch);
    }
  });
  for (const { from, to } of hazards) {
    for (const storage of used[from]) {
      if (!used[to].has(storage)) continue;
      ends[storage].last.delete(from);
      ends[storage].first.delete(to);
    }
  }
  return ends;
}

/** Pairs of transient storages of which the second takes over bytes that the first was the last to hold. */
function reusedMemory({ storages }: Plan): [number, number][] {
  const pairs: [number, number][] = [];
  const holders = [{ start: 0, end: Infinity, storage: -1 }];
  const holderAt = (byte: number): number => {
    let [low, high] = [0, holders.length - 1];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (holders[middle].end <= byte) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  for (const storage of [...storages.keys()].sort((a, b) => storages[a].firstLevel - storages[b].firstLevel)) {
    const { arenaOffset: start, bytes } = storages[storage];
    if (start === undefined || bytes === 0) continue;
    const [first, last] = [holderAt(start), holderAt(start + bytes - 1)];
    const taken = { start, end: start + bytes, storage };
    const pieces = [{ ...holders[first], end: start }, taken, { ...holders[last], start: taken.end }];
    const replaced = holders.splice(first, last - first + 1, ...pieces.filter((piece) => piece.start < piece.end));
    for (const holder of replaced) if (holder.storage >= 0) pairs.push([holder.storage, storage]);
  }
  return pairs;
}

/** With more edges than this per dispatch, barriers are the cheaper way to keep order. */
const MOST_EDGES = 64;

/**
 * What each dispatch must wait for when there are no barriers: its hazards, and the former users of its memory.
 * Undefined where the plan should keep its barriers.
 */
export function dependencies(plan: Plan): number[][] | undefined {
  if (plan.policy !== 'levelled' || plan.summarised) return undefined;
  let allowance = MOST_EDGES * plan.dispatches.length;
  const edges = plan.dispatches.map(() => new Set<number>());
  for (const { from, to } of plan.hazards) edges[to].add(from);
  const ends = endsOfLife(plan);
  for (const [former, latter] of reusedMemory(plan)) {
    if ((allowance -= ends[latter].first.size * ends[former].last.size) < 0) return undefined;
    for (const to of ends[latter].first) for (const from of ends[former].last) edges[to].add(from);
  }
  return edges.map((each) => [...each]);
}

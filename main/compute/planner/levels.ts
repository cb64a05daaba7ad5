import type { Hazard, PlanDispatch, PlanStorage, PlanView, Policy } from './plan';
import { roleOf } from './segments';

/** Each dispatch's earliest level, and a longest chain. Hazards come sorted by the dispatch that waits. */
export function earliestLevels(count: number, hazards: readonly Hazard[]): { levels: number[]; chain: number[] } {
  const levels = new Array<number>(count).fill(0);
  const previous = new Array<number>(count).fill(-1);
  for (const { from, to } of hazards) {
    if (levels[from] < levels[to]) continue;
    levels[to] = levels[from] + 1;
    previous[to] = from;
  }
  const chain: number[] = [];
  const deepest = levels.reduce((best, level, index) => (level > levels[best] ? index : best), 0);
  for (let index = count > 0 ? deepest : -1; index >= 0; index = previous[index]) chain.push(index);
  return { levels, chain: chain.reverse() };
}

/**
 * Moves dispatches later within their slack, where that starts more memory late than it keeps alive. The number of
 * levels does not change. The wait for a collective always moves, so that other work overlaps the transfer.
 */
export function useSlack(
  levels: number[],
  dispatches: readonly PlanDispatch[],
  hazards: readonly Hazard[],
  views: readonly PlanView[],
  transientBytes: readonly number[],
): void {
  const storagesOf = ({ inputs, outputs }: PlanDispatch): number[] =>
    inputs
      .concat(outputs)
      .map((view) => views[view].storage)
      .filter((s, i, all) => all.indexOf(s) === i);
  const used = dispatches.map(storagesOf);
  const firstUser = transientBytes.map(() => -1);
  const lastLevel = transientBytes.map(() => 0);
  used.forEach((storages, index) => {
    for (const storage of storages) {
      if (firstUser[storage] < 0) firstUser[storage] = index;
      lastLevel[storage] = Math.max(lastLevel[storage], levels[index]);
    }
  });

  // A dispatch that only extends a chain from persistent inputs can take the whole chain along with it.
  const rootless = dispatches.map(() => true);
  const consumers = dispatches.map(() => 0);
  for (const { from } of hazards) consumers[from]++;
  for (const { from, to } of hazards) rootless[to] &&= rootless[from] && consumers[from] === 1;

  const end = levels.reduce((most, level) => Math.max(most, level), 0);
  const latest = dispatches.map(() => end);
  for (let index = dispatches.length - 1, next = hazards.length - 1; index >= 0; index--) {
    let gain = 0;
    for (const storage of used[index]) {
      if (firstUser[storage] === index) gain += consumers[index] > 0 ? transientBytes[storage] : 0;
      else if (lastLevel[storage] < latest[index] && !rootless[index]) gain -= transientBytes[storage];
    }
    const role = roleOf(dispatches[index]);
    if (role === 'kernels' ? gain > 0 : role === 'wait') {
      levels[index] = latest[index];
      for (const storage of used[index]) lastLevel[storage] = Math.max(lastLevel[storage], levels[index]);
    }
    for (; next >= 0 && hazards[next].to === index; next--) {
      const { from } = hazards[next];
      latest[from] = Math.min(latest[from], levels[index] - 1);
    }
  }
}

/** The comparison policies, which keep program order and decide before each dispatch whether it needs a barrier. */
export function levelsInProgramOrder(
  policy: Exclude<Policy, 'levelled'>,
  dispatches: readonly PlanDispatch[],
  views: readonly PlanView[],
  storages: readonly PlanStorage[],
  hazards: readonly Hazard[],
): number[] {
  const waitsFor = dispatches.map(() => -1);
  for (const { kind, from, to } of hazards) if (kind === 'ordering') waitsFor[to] = Math.max(waitsFor[to], from);
  const viewCounts = storages.map(() => 0);
  for (const { storage } of views) viewCounts[storage]++;
  const [read, written] = [new Set<number>(), new Set<number>()];
  let [level, levelStart] = [0, 0];
  return dispatches.map(({ inputs, outputs }, index) => {
    const operands = inputs.concat(outputs);
    const needsBarrier =
      policy === 'serial' ||
      waitsFor[index] >= levelStart ||
      operands.some(
        (view) => written.has(view) || (policy === 'conservative' && viewCounts[views[view].storage] > 1),
      ) ||
      outputs.some((view) => read.has(view));
    if (needsBarrier && index > 0) {
      [level, levelStart] = [level + 1, index];
      read.clear();
      written.clear();
    }
    for (const view of inputs) read.add(view);
    for (const view of outputs) written.add(view);
    return level;
  });
}

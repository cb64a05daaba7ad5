// Checks plans by brute force on physical addresses. It shares no code with the planner.
import type { Plan } from '../../main/compute/planner/plan';

const WIDTH = { float64: 8, float32: 4, bfloat16: 2, int32: 4 };

/** The address of every second byte that the views touch. With `packed`, transient storages lie in the arena. */
function addresses(plan: Plan, views: number[], packed: boolean): Set<number> {
  const touched = new Set<number>();
  for (const { storage, offset, shape, strides } of views.map((view) => plan.views[view])) {
    const { dtype, arenaOffset } = plan.storages[storage];
    const base = packed && arenaOffset !== undefined ? arenaOffset : (storage + 1) * 2 ** 32;
    let elements = [offset];
    shape.forEach((extent, dim) => {
      elements = elements.flatMap((at) => Array.from({ length: extent }, (_, i) => at + i * strides[dim]));
    });
    for (const at of elements)
      for (let byte = 0; byte < WIDTH[dtype]; byte += 2) touched.add(base + at * WIDTH[dtype] + byte);
  }
  return touched;
}

/** Every pair of dispatches, in program order, of which one writes what the other touches. */
function conflicts(plan: Plan, packed: boolean): [number, number][] {
  const reads = plan.dispatches.map(({ inputs }) => addresses(plan, inputs, packed));
  const writes = plan.dispatches.map(({ outputs }) => addresses(plan, outputs, packed));
  const meet = (a: Set<number>, b: Set<number>) => [...a].some((address) => b.has(address));
  const pairs: [number, number][] = [];
  for (let to = 0; to < reads.length; to++) {
    for (let from = 0; from < to; from++) {
      if (meet(writes[from], reads[to]) || meet(reads[from], writes[to]) || meet(writes[from], writes[to]))
        pairs.push([from, to]);
    }
  }
  return pairs;
}

/** What is wrong with a plan. With `edges`, it is checked as a graph with no barriers. */
export function faultsOf(plan: Plan, edges?: number[][]): string[] {
  const levelOf = plan.dispatches.map((_, index) => plan.levels.findIndex((level) => level.includes(index)));
  const ancestors: Set<number>[] = [];
  for (const index of plan.levels.flat()) {
    ancestors[index] = new Set(edges?.[index].flatMap((from) => [from, ...(ancestors[from] ?? [])]));
  }
  const precedes = (a: number, b: number) => levelOf[a] < levelOf[b] && (!edges || ancestors[b].has(a));
  const faults = conflicts(plan, false)
    .filter(([from, to]) => !precedes(from, to))
    .map((pair) => `hazard ${pair}`);
  for (const [a, b] of conflicts(plan, true)) if (!precedes(a, b) && !precedes(b, a)) faults.push(`race ${[a, b]}`);

  const lives = plan.storages.flatMap(({ arenaOffset, bytes }, storage) => {
    const uses = (index: number) =>
      [...plan.dispatches[index].inputs, ...plan.dispatches[index].outputs].some(
        (view) => plan.views[view].storage === storage,
      );
    const levels = levelOf.filter((_, index) => uses(index));
    return arenaOffset === undefined
      ? []
      : { storage, start: arenaOffset, end: arenaOffset + bytes, born: Math.min(...levels), dies: Math.max(...levels) };
  });
  for (const a of lives) {
    if (a.end > plan.memory.arenaBytes) faults.push(`storage ${a.storage} leaves the arena`);
    for (const b of lives) {
      const clash = a.storage < b.storage && a.start < b.end && b.start < a.end && a.born <= b.dies && b.born <= a.dies;
      if (clash) faults.push(`storages ${a.storage} and ${b.storage} share bytes while alive`);
    }
  }
  return faults;
}

/** The longest chain of true conflicts and ordering edges, less one. */
export function fewestBarriers(plan: Plan): number {
  const ordering = plan.hazards.filter(({ kind }) => kind === 'ordering').map(({ from, to }) => [from, to]);
  const depth = plan.dispatches.map(() => 0);
  for (const [from, to] of [...conflicts(plan, false), ...ordering].sort((a, b) => a[1] - b[1])) {
    depth[to] = Math.max(depth[to], depth[from] + 1);
  }
  return Math.max(0, ...depth);
}

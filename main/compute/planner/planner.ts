import type { DeviceInfo } from '../device';
import { BYTES } from '../dtype';
import type { Graph } from '../graph';
import type { Storage, Tensor } from '../tensor';
import { describeStep } from '../view-steps';
import { findHazards } from './hazards';
import { earliestLevels, levelsInProgramOrder, useSlack } from './levels';
import { lower } from './lower';
import { packMemory } from './memory';
import { PLAN_FORMAT } from './plan';
import type { Plan, PlanDispatch, PlanOptions, PlanStorage, PlanView, Policy } from './plan';
import { holdWithinTransfers } from './segments';

/** Numbers the storages and views in the order met, parents before their views. */
class Catalogue {
  readonly storages = new Map<Storage, number>();
  readonly views: PlanView[] = [];
  private readonly numbers = new Map<Tensor, number>();

  number = (tensor: Tensor): number => {
    const unseen: Tensor[] = [];
    let known: number | undefined;
    for (let next: Tensor | undefined = tensor; next; next = next.origin?.parent) {
      if ((known = this.numbers.get(next)) !== undefined) break;
      unseen.push(next);
    }
    const storage = this.storages.get(tensor.storage) ?? this.storages.size;
    if (storage === this.storages.size) this.storages.set(tensor.storage, storage);
    for (let next = unseen.pop(); next; next = unseen.pop()) {
      const { offset, shape, strides, name, origin } = next;
      const step = origin && describeStep(origin.step);
      known = this.views.push({ storage, offset, shape, strides, name, parent: known, step }) - 1;
      this.numbers.set(next, known);
    }
    return known!;
  };
}

/** Levels and packs a plan's dispatches under a policy. This needs no graph, so it serves stored plans too. */
export function schedule(
  plan: Pick<Plan, 'storages' | 'views' | 'dispatches' | 'hazards' | 'summarised' | 'approximate' | 'milliseconds'>,
  policy: Policy,
  bufferBytes = 0,
): Plan {
  const { views, hazards, summarised } = plan;
  const earliest = earliestLevels(plan.dispatches.length, hazards);
  let levelOf = earliest.levels;
  if (policy === 'levelled') {
    const transientBytes = plan.storages.map(({ bytes, arenaOffset }) => (arenaOffset === undefined ? 0 : bytes));
    if (!summarised) useSlack(levelOf, plan.dispatches, hazards, views, transientBytes);
  } else {
    levelOf = levelsInProgramOrder(policy, plan.dispatches, views, plan.storages, hazards);
  }

  const dispatches = plan.dispatches.map((dispatch, index) => ({ ...dispatch, level: levelOf[index] }));
  const levelCount = levelOf.reduce((count, level) => Math.max(count, level + 1), 0);
  const levels = Array.from({ length: levelCount }, (): number[] => []);
  const storages = plan.storages.map((storage) => ({ ...storage, firstLevel: levelCount, lastLevel: 0 }));
  dispatches.forEach(({ level, inputs, outputs }, index) => {
    levels[level].push(index);
    for (const view of inputs.concat(outputs)) {
      const storage = storages[views[view].storage];
      storage.firstLevel = Math.min(storage.firstLevel, level);
      storage.lastLevel = Math.max(storage.lastLevel, level);
    }
  });
  return {
    format: PLAN_FORMAT,
    policy,
    memory: packMemory(storages, levelCount, bufferBytes),
    storages,
    views,
    dispatches,
    levels,
    barriers: Math.max(0, levelCount - 1),
    hazards,
    summarised,
    approximate: plan.approximate,
    missed: [...hazards.keys()].filter((index) => levelOf[hazards[index].from] >= levelOf[hazards[index].to]),
    criticalPath: earliest.chain,
    milliseconds: plan.milliseconds,
  };
}

export interface PlannedGraph {
  plan: Plan;
  /** The storage behind each of the plan's entries. */
  storages: Storage[];
}

/** Allocates nothing, so it also serves to predict memory. */
export function planGraph(
  graph: Graph,
  device: DeviceInfo,
  { policy = 'levelled', fuse = true, footprints = 'exact' }: PlanOptions = {},
): PlannedGraph {
  const nodes = holdWithinTransfers(lower(graph, device, fuse));
  const catalogue = new Catalogue();
  const dispatches = nodes.map(({ operation, scope, inputs, outputs, attributes }): PlanDispatch => ({
    operation: operation.name,
    scope,
    level: 0,
    inputs: inputs.map(catalogue.number),
    outputs: outputs.map(catalogue.number),
    attributes,
  }));
  const ordering = nodes.map(({ waits }) =>
    waits
      .filter(({ tensor }) => catalogue.storages.has(tensor.storage))
      .map(({ tensor, reason }) => ({ view: catalogue.number(tensor), reason })),
  );
  const { views } = catalogue;
  const storages = [...catalogue.storages.keys()];
  const entries = storages.map(({ name, dtype, length, persistent }): PlanStorage => {
    const entry = { name, dtype, bytes: length * BYTES[dtype], firstLevel: 0, lastLevel: 0 };
    return persistent ? entry : { ...entry, arenaOffset: 0 };
  });
  const program = { storages: entries, views, dispatches };
  const hazards = findHazards(program, ordering, footprints);
  return { plan: schedule({ ...program, ...hazards }, policy, device.bufferBytes), storages };
}

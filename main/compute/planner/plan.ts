import type { DType } from '../dtype';
import type { Layout } from '../layout';
import type { Attributes } from '../operation';

export const PLAN_FORMAT = 1;

/**
 * - `levelled`: hazards from the bytes touched, and the fewest barriers.
 * - `per-view`: each view tracks its own last access, which misses hazards between views of one storage.
 * - `conservative`: as `per-view`, but a tensor that has or is a view is assumed to have just been written.
 * - `serial`: a barrier before every dispatch.
 */
export const POLICIES = ['levelled', 'per-view', 'conservative', 'serial'] as const;
export type Policy = (typeof POLICIES)[number];

export interface PlanOptions {
  policy?: Policy;
  /** False runs every fused operation's expansion. */
  fuse?: boolean;
  /** With `intervals`, a view touches all from its first element to its last, as for Vulkan's validation layer. */
  footprints?: 'exact' | 'intervals';
}

export interface PlanStorage {
  name: string;
  dtype: DType;
  bytes: number;
  /** Where a transient storage starts in the arena. A persistent one has none. */
  arenaOffset?: number;
  firstLevel: number;
  lastLevel: number;
}

export interface PlanView extends Layout {
  storage: number;
  name?: string;
  /** The view that this derives from, and how. */
  parent?: number;
  step?: string;
}

export interface PlanDispatch {
  operation: string;
  scope: string;
  level: number;
  /** Indices into `views`. Scratch memory follows the outputs. */
  inputs: number[];
  outputs: number[];
  attributes: Attributes;
}

export const HAZARD_KINDS = ['read-after-write', 'write-after-read', 'write-after-write', 'ordering'] as const;
export type HazardKind = (typeof HAZARD_KINDS)[number];

/** Dispatch `to` must wait for dispatch `from`. Hazards that follow from others may be left out. */
export interface Hazard {
  kind: HazardKind;
  from: number;
  to: number;
  fromView: number;
  toView: number;
  /** Why an ordering edge was added. */
  reason?: string;
}

/** Plain data: what a back end records, what a run stores, and what the Barriers screen draws. */
export interface Plan {
  format: typeof PLAN_FORMAT;
  policy: Policy;
  storages: PlanStorage[];
  views: PlanView[];
  /** In program order. */
  dispatches: PlanDispatch[];
  /** The dispatches of each level. One barrier stands between neighbouring levels. */
  levels: number[][];
  barriers: number;
  hazards: Hazard[];
  /** There were too many hazards to list. Those listed give safe levels, but not every dispatch's slack. */
  summarised: boolean;
  /** Groups of accesses were treated as one interval, so a shorter critical path may exist. */
  approximate: boolean;
  /** Indices of the hazards that no barrier covers. A plan that has any is never run. */
  missed: number[];
  /** A longest chain of hazards, as dispatches. No plan can have fewer barriers than its length minus one. */
  criticalPath: number[];
  /** Each dispatch's time when run alone, if that was measured. */
  milliseconds?: number[];
  memory: {
    arenaBytes: number;
    /** The most transient bytes alive at one level: the least that an arena could be. */
    peakLiveBytes: number;
    persistentBytes: number;
    liveBytesByLevel: number[];
  };
}

import { chainGroups, type Level, separatorCount } from '../../compute/fused/solver/level';
import type { CostModel } from './cost';
import { type BlockRange, shareOf } from './matrix';
import type { HierarchySetting } from './settings';

/** A partition's blocks, and the levels that reduce them to those which touch other partitions. */
export interface Share extends BlockRange {
  levels: Level[];
}

export interface Hierarchy {
  shares: Share[];
  /** The levels of the system that the shares leave. A lone share leaves none. */
  top: Level[];
}

/** The ends of a run of blocks that must outlast its levels, because they couple to a neighbour. */
interface Kept {
  first: boolean;
  last: boolean;
}

export interface HierarchyOptions {
  setting: HierarchySetting;
  partitions: number;
  cost: CostModel;
}

const NEITHER: Kept = { first: false, last: false };
// Mostly odd, since chains a power of two apart compete for the same cache sets.
const STRIDES = [2, 3, 4, 5, 7, 9, 15, 31];
/** How much longer a chain without fill can be for the same time. */
const END_CHAIN_RATIO = 2.2;

/** One chain through all that need not be kept. */
function closingLevel(blocks: number, kept: Kept): Level {
  const end = blocks - 1;
  if (kept.first) return { blocks, first: 0, last: kept.last ? end : 0, stride: Math.max(1, end) };
  return kept.last ? { blocks, first: end, last: end, stride: 1 } : { blocks, first: blocks, last: blocks, stride: 1 };
}

function fromBothEnds(blocks: number): Level[] {
  const middle = Math.floor(blocks / 2);
  return [{ blocks, first: middle, last: middle, stride: 1 }, closingLevel(1, NEITHER)];
}

/** Inner chains of `stride - 1` blocks, and chains of about `endLength` at the ends that are not kept. */
function cutLevel(blocks: number, stride: number, endLength: number, kept: Kept): Level {
  const first = kept.first ? 0 : Math.min(endLength, blocks - 1);
  const room = Math.max(0, blocks - 1 - endLength - first);
  const last = kept.last ? blocks - 1 : Math.min(blocks - 1, first + Math.ceil(room / stride) * stride);
  return { blocks, first, last, stride };
}

function cheapest(blocks: number, kept: Kept, cost: CostModel): Level[] {
  const keptCount = Number(kept.first) + Number(kept.last);
  const bottomStrides = [...STRIDES.filter((stride) => stride >= cost.leastStride), ...(cost.longStrides ?? [])];
  const known = new Map<number, { levels: Level[]; time: number }>();
  const search = (count: number): { levels: Level[]; time: number } => {
    let best = known.get(count);
    if (best) return best;
    const closing = closingLevel(count, kept);
    best = { levels: [closing], time: cost.microseconds(closing) };
    const strides = (count < blocks ? STRIDES : bottomStrides).filter((stride) => stride < count);
    const cuts = strides.flatMap((stride) => [stride - 1, 0].map((ends) => cutLevel(count, stride, ends, kept)));
    if (keptCount === 0 && count > 2) cuts.push(fromBothEnds(count)[0]);
    // Just as many chains as the device takes at once.
    for (const ratio of count === blocks ? [1, END_CHAIN_RATIO] : []) {
      const stride = Math.ceil((count + 1) / Math.max(1, cost.chains + (ratio - 1) * (2 - keptCount)));
      if (stride >= cost.leastStride) cuts.push(cutLevel(count, stride, Math.ceil(ratio * stride) - 1, kept));
    }
    for (const cut of cuts) {
      const separators = separatorCount(cut);
      if (separators >= count || separators <= keptCount) continue;
      const own = cost.microseconds(cut);
      if (own >= best.time) continue;
      const above = search(separators);
      if (own + above.time < best.time) best = { levels: [cut, ...above.levels], time: own + above.time };
    }
    known.set(count, best);
    return best;
  };
  return search(blocks).levels;
}

/** Both ends are separators, as in BlockDSS, but the last chain may be short, so any number of blocks will do. */
function withChains(blocks: number, lengths: readonly number[], kept: Kept): Level[] {
  const stride = lengths[0] + 1;
  if (blocks <= stride + Number(kept.first && kept.last)) return [closingLevel(blocks, kept)];
  const level = { blocks, first: 0, last: blocks - 1, stride };
  const separators = separatorCount(level);
  if (separators === 2 && kept.first && kept.last) return [level];
  return [level, ...withChains(separators, lengths.length > 1 ? lengths.slice(1) : lengths, kept)];
}

function levelsFor(blocks: number, kept: Kept, options: HierarchyOptions): Level[] {
  const { setting } = options;
  if (setting === 'auto') return cheapest(blocks, kept, options.cost);
  if (setting === 'both-ends' && blocks > 2 && !kept.first && !kept.last) return fromBothEnds(blocks);
  if (setting === 'both-ends' || setting === 'sequential') return [closingLevel(blocks, kept)];
  return withChains(blocks, setting === 'cyclic' ? [1] : [setting].flat(), kept);
}

/** The blocks that a share leaves to the top. */
export const keptCount = ({ levels }: Share): number => separatorCount(levels[levels.length - 1]);

/** There must be a block for each partition. */
export function planHierarchy(blocks: number, options: HierarchyOptions): Hierarchy {
  const { partitions } = options;
  const planned = new Map<string, Level[]>();
  const shares = Array.from({ length: partitions }, (_, index): Share => {
    const { start, end } = shareOf(blocks, partitions, index);
    const kept = { first: index > 0, last: index < partitions - 1 };
    const key = [end - start, kept.first, kept.last].join();
    const levels = planned.get(key) ?? levelsFor(end - start, kept, options);
    planned.set(key, levels);
    return { start, end, levels };
  });
  const left = shares.reduce((sum, share) => sum + keptCount(share), 0);
  return { shares, top: left > 0 ? levelsFor(left, NEITHER, options) : [] };
}

/** The steps that basic operations would record, each for a whole group of chains. */
export function stepCount({ shares, top }: Hierarchy): number {
  const levels = [...shares.flatMap((share) => share.levels), ...top];
  return levels.flatMap(chainGroups).reduce((sum, { length }) => sum + length, 0);
}

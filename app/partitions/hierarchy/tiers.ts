import type { HierarchyOutline, LevelOutline } from '../../../main/api/solver';

/** A level of one partition, or of the top system that the partitions leave. */
export interface Strand {
  level: LevelOutline;
  partition?: number;
  /** The matrix's block for each of the level's. */
  place(block: number): number;
}

export const separatorAt = ({ first, last, stride }: LevelOutline, index: number): number =>
  Math.min(first + index * stride, last);

/** Also gives the blocks that the highest level leaves. */
function strandsOf(
  levels: LevelOutline[],
  place: Strand['place'],
  partition?: number,
): { strands: Strand[]; kept: number[] } {
  const strands = levels.map((level) => {
    const below = place;
    place = (block) => below(separatorAt(level, block));
    return { level, partition, place: below };
  });
  return { strands, kept: Array.from({ length: levels.at(-1)?.separators ?? 0 }, (_, block) => place(block)) };
}

/** The strands of each level, from the lowest up. */
export function tiersOf({ shares, top }: HierarchyOutline): Strand[][] {
  const parts = shares.map(({ levels, start }, index) => strandsOf(levels, (block) => start + block, index));
  const depth = Math.max(...parts.map(({ strands }) => strands.length));
  const kept = parts.flatMap((part) => part.kept);
  return [
    ...Array.from({ length: depth }, (_, tier) => parts.flatMap(({ strands }) => strands[tier] ?? [])),
    ...strandsOf(top, (block) => kept[block]).strands.map((strand) => [strand]),
  ];
}

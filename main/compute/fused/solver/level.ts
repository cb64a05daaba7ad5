import type { Tensor } from '../../tensor';

/**
 * One level of the hierarchy. Its separators are the blocks `first`, `first + stride`, … before `last`, and `last`.
 * A level with `first` equal to `blocks` has none, and ends the hierarchy.
 */
export interface Level {
  blocks: number;
  first: number;
  last: number;
  stride: number;
}

/**
 * Chains of one length, eliminated in step. A chain runs toward the separator *ahead* of it. The chains at the two
 * ends of a level start from those ends, so only inner chains also have a separator *behind* them, and fill.
 */
export interface ChainGroup {
  count: number;
  length: number;
  /** The block at which the first chain starts. The others follow at the level's stride. */
  start: number;
  direction: 1 | -1;
  /** Separators of the first chain, as blocks of the next level. */
  ahead?: number;
  behind?: number;
  /** Where the first chain starts in the factor, and the blocks that a step takes there: U, X and, with fill, F. */
  slot: number;
  width: 2 | 3;
}

export function separatorCount({ blocks, first, last, stride }: Level): number {
  return first >= blocks ? 0 : Math.ceil((last - first) / stride) + 1;
}

export const separatorAt = ({ first, last, stride }: Level, index: number): number =>
  Math.min(first + index * stride, last);

export function chainGroups(level: Level): ChainGroup[] {
  const { blocks, first, last, stride } = level;
  const separators = separatorCount(level);
  const groups: ChainGroup[] = [];
  let slot = 0;
  // The search for a hierarchy calls this often, and spreading an object would take most of its time.
  const add = ({ count, length, start, direction, ahead, behind }: Omit<ChainGroup, 'slot' | 'width'>): void => {
    const width = behind === undefined ? 2 : 3;
    if (count > 0) groups.push({ count, length, start, direction, ahead, behind, slot, width });
    slot += count * length * width;
  };
  add({ count: 1, length: first, start: 0, direction: 1, ahead: separators > 0 ? 0 : undefined });
  if (separators === 0) return groups;
  const whole = Math.floor((last - first) / stride);
  const rest = first + whole * stride + 1;
  add({ count: whole, length: stride - 1, start: first + 1, direction: 1, ahead: 1, behind: 0 });
  add({
    count: separators - 1 - whole,
    length: last - rest,
    start: rest,
    direction: 1,
    ahead: whole + 1,
    behind: whole,
  });
  add({ count: 1, length: blocks - 1 - last, start: blocks - 1, direction: -1, ahead: separators - 1 });
  return groups;
}

/** The blocks in a level's factor. */
export function slotCount(level: Level): number {
  return chainGroups(level).reduce((slots, { count, length, width }) => slots + count * length * width, 0);
}

/** Levels as the attribute that kernels read. */
export const packLevels = (levels: readonly Level[]): number[] =>
  levels.flatMap(({ blocks, first, last, stride }) => [blocks, first, last, stride]);

export function unpackLevels(packed: readonly number[]): Level[] {
  return Array.from({ length: packed.length / 4 }, (_, index) => {
    const [blocks, first, last, stride] = packed.slice(4 * index);
    return { blocks, first, last, stride };
  });
}

/** Picks one block for each chain of a group from tensors whose dimensions start with (system, block). */
export class GroupView {
  constructor(
    private readonly level: Level,
    readonly group: ChainGroup,
  ) {}

  /** The block at `step`. Step `length` is the separator ahead, and step -1 the one behind. */
  block(tensor: Tensor, step: number): Tensor {
    return this.pick(tensor, this.group.start + step * this.group.direction, this.level.stride);
  }

  /** From blocks below the diagonal: the one in the rows of `step` and the columns of the step after it. */
  coupling(lower: Tensor, step: number): Tensor {
    return this.group.direction > 0 ? this.block(lower, step).transpose() : this.block(lower, step + 1);
  }

  separator(reduced: Tensor, index: number): Tensor {
    return this.pick(reduced, index, 1);
  }

  /** The rows that `step` has in the Cholesky factor: on the diagonal, toward the next step and toward the back. */
  factor(factor: Tensor, step: number): { u: Tensor; x: Tensor; f?: Tensor } {
    const { slot, width, length } = this.group;
    const part = (index: number): Tensor => this.pick(factor, slot + step * width + index, length * width);
    return { u: part(0), x: part(1), f: width === 3 ? part(2) : undefined };
  }

  private pick(tensor: Tensor, start: number, spacing: number): Tensor {
    return tensor.slice(1, start, start + (this.group.count - 1) * spacing + 1, spacing);
  }
}

export const groupViews = (level: Level): GroupView[] => chainGroups(level).map((group) => new GroupView(level, group));
